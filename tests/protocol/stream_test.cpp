#include <map>
#include <random>

#include <gtest/gtest.h>
#include <orrery_generated.h>

#include <orrery/protocol/messages.hpp>
#include <orrery/protocol/stream_writer.hpp>

#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using Entities = std::map<std::uint64_t, std::map<std::size_t, std::vector<Word>>>;

Schema sample_schema() {
  return {{"Tag", {}},
          {"Pair", {{"a"}, {"b"}}},
          {"Reals", {{"f", ValueKind::float32}, {"d", ValueKind::float64}}}};
}

Entities contents(const StreamState& state) {
  Entities entities;
  for (std::size_t row = 0; row < state.size(); ++row) {
    auto& entity = entities[state.ids()[row]];
    for (std::size_t component = 0; component < state.schema().size(); ++component) {
      if (state.has(row, component)) {
        entity[component].assign(state.words(row, component).begin(),
                                 state.words(row, component).end());
      }
    }
  }
  return entities;
}

// Written from docs/protocol.md, from scratch each time.
std::uint64_t documented_checksum(const Entities& entities) {
  const auto hash = [](const std::vector<Word>& words) {
    std::uint64_t h = 0;
    for (const Word word : words) {
      h = (h ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15;
      h ^= h >> 32;
    }
    return h;
  };
  std::uint64_t sum = 0;
  for (const auto& [id, components] : entities) {
    sum += hash({static_cast<Word>(id), 0});
    for (auto [component, words] : components) {
      words.insert(words.begin(), {static_cast<Word>(id), static_cast<Word>(component + 1)});
      sum += hash(words);
    }
  }
  return sum;
}

std::uint64_t apply_frame(const Frame& frame, StreamState& state) {
  const std::vector<std::byte> payload = payload_of(frame);
  const auto block = std::get<Block>(decode_server_message(payload));
  block.apply_to(state);
  return block.checksum().value();
}

TEST(Stream, DeltasAndKeyframesBothReproduceRandomChanges) {
  const Schema schema = sample_schema();
  std::mt19937_64 random(1);
  StreamWriter writer(schema, 1);
  StreamState follower(schema);
  Entities model;
  for (std::uint64_t tick = 1, next_id = 1; tick <= 300; ++tick) {
    for (std::uint64_t entering = random() % 6; entering > 0; --entering) {
      model[next_id];
      writer.enter(next_id++);
    }
    for (std::uint32_t row = 0; row < writer.state().size(); ++row) {
      const std::uint64_t id = writer.state().ids()[row];
      const std::size_t component = random() % 3;
      if (const std::uint64_t choice = random() % 16; choice == 0) {
        writer.remove(row, true);
        model.erase(id);
      } else if (choice == 1) {
        writer.erase(row, component);
        model[id].erase(component);
      } else if (choice < 6) {
        std::vector<Word> words;
        for (const FieldSchema& field : schema[component].fields) {
          const Word word = random() % 3 == 0 ? 0 : static_cast<Word>(random()) >> (tick % 64);
          words.push_back(field.kind == ValueKind::signed_integer
                              ? word
                              : quantise(static_cast<double>(word) / 7, field));
        }
        writer.set(row, component, words);
        model[id][component] = words;
      }
    }
    ASSERT_EQ(apply_frame(writer.encode_changes(tick), follower), documented_checksum(model));
    writer.commit(tick);
    StreamState joiner(schema);
    ASSERT_EQ(apply_frame(writer.encode_keyframe(), joiner), documented_checksum(model));
    for (const StreamState* state : {&follower, &joiner}) {
      ASSERT_EQ(contents(*state), model) << "tick " << tick;
      ASSERT_EQ(state->checksum(), documented_checksum(model));
      ASSERT_TRUE(std::ranges::equal(state->ids(), writer.state().ids()));
    }
  }
}

TEST(Stream, OnlyWhatDiffersIsSentInTheNarrowestVector) {
  const Schema schema = sample_schema();
  StreamWriter writer(schema, 9);
  writer.set(writer.enter(1), 1, std::vector<Word>{1, 2});
  writer.set(writer.enter(2), 1, std::vector<Word>{3, 4});
  writer.commit(5);
  writer.set(0, 1, std::vector<Word>{1, 2});
  EXPECT_FALSE(writer.changed());
  writer.set(1, 1, std::vector<Word>{3, -300});

  const auto payload = payload_of(writer.encode_changes(8));
  const wire::Block& block = *wire::GetServerFrame(payload.data())->message_as_Block();
  EXPECT_EQ(std::tuple(block.stream(), block.tick(), block.baseline(), block.keyframe()),
            std::tuple(9U, 8U, 5U, false));
  ASSERT_EQ(block.components()->size(), 1U);
  const wire::ComponentChanges& changes = *block.components()->Get(0);
  ASSERT_EQ(changes.rows()->size(), 1U);
  ASSERT_EQ(changes.columns()->size(), 1U);
  EXPECT_EQ(changes.columns()->Get(0)->field(), 1);
  EXPECT_EQ(changes.columns()->Get(0)->i16()->Get(0), -300);
}

TEST(Stream, ComponentsAndFieldsThatTheSchemaLacksAreSkipped) {
  const Schema schema = sample_schema();
  StreamWriter writer(schema, 1);
  writer.set(writer.enter(1), 1, std::vector<Word>{7, 8});
  writer.set(0, 2, std::vector<Word>{1, 1});
  const Schema smaller{{"Tag", {}}, {"Pair", {{"a"}}}};
  StreamState state(smaller);
  apply_frame(writer.encode_changes(1), state);
  EXPECT_EQ(contents(state), (Entities{{1, {{1, {7}}}}}));
}

TEST(Stream, ARowThatDoesNotExistIsRefused) {
  const Schema schema = sample_schema();
  StreamWriter writer(schema, 1);
  writer.enter(1);
  writer.commit(1);
  writer.set(0, 0, {});
  StreamState empty(schema);
  EXPECT_THROWS(apply_frame(writer.encode_changes(2), empty), "names row 0 of a stream that has 0");
}

}  // namespace
}  // namespace orrery::test
