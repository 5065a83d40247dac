#include <cmath>
#include <map>
#include <random>

#include <gtest/gtest.h>
#include <orrery_generated.h>

#include <orrery/protocol/quantise.hpp>

#include "support/test_stream.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using Value = std::pair<Presence, std::vector<Word>>;
using Contents = std::map<Slot, std::pair<std::uint64_t, std::map<std::size_t, Value>>>;

enum : std::uint8_t { tag, pair, reals, place, turn, path };

const BlockFormat compact{.compact = true};

Schema every_kind() {
  const FieldSchema stepped{"s", ValueKind::float32, 0.001};
  return {{.name = "Tag", .fields = {}, .enableable = true},
          {"Pair", {{"a"}, {"b"}}},
          {"Reals", {{"f", ValueKind::float32}, {"d", ValueKind::float64}}},
          {.name = "Place", .fields = {stepped, stepped, stepped}, .enableable = true},
          {.name = "Turn", .fields = {stepped, stepped, stepped, stepped}, .rotation = true},
          {.name = "Path", .fields = {stepped, {"n"}}, .buffer = true, .enableable = true}};
}

Contents contents(const StreamState& state) {
  Contents all;
  for (Slot slot = 0; slot < state.ids().size(); ++slot) {
    for (std::size_t component = 0; state.id(slot) != 0 && component < state.schema().size();
         ++component) {
      const ComponentTable& table = state.table(component);
      all[slot].first = state.id(slot);
      if (table.presence(slot) != Presence::absent) {
        all[slot].second[component] = {table.presence(slot),
                                       {table.words(slot).begin(), table.words(slot).end()}};
      }
    }
  }
  return all;
}

// Written from docs/protocol.md, from scratch each time.
std::uint32_t documented_checksum(const Contents& all) {
  constexpr std::uint64_t k = 0x9e3779b97f4a7c15;
  const auto weight = [](std::uint64_t slot, std::uint64_t column) {
    const std::uint64_t h = ((column << 32) + slot + 1) * k;
    return (h ^ (h >> 32)) | 1;
  };
  std::uint64_t sum = 0;
  for (const auto& [slot, entity] : all) {
    sum += weight(slot, 0) * entity.first;
    for (const auto& [component, value] : entity.second) {
      std::uint64_t h = value.first == Presence::enabled ? 1 : 2;
      for (const Word word : value.second) {
        h = (h * k) + static_cast<std::uint64_t>(word);
      }
      sum += weight(slot, component + 1) * h;
    }
  }
  return static_cast<std::uint32_t>(sum >> 32);
}

class Stream : public testing::Test {
 protected:
  Value random_value(std::size_t component, std::uint64_t magnitude) {
    const ComponentSchema& own = schema[component];
    Value value{own.enableable && random() % 4 == 0 ? Presence::disabled : Presence::enabled, {}};
    for (std::uint64_t count = own.buffer ? random() % 4 : 1; count > 0; --count) {
      for (const FieldSchema& field : own.fields) {
        const Word word = random() % 3 == 0 ? 0 : static_cast<Word>(random()) >> (magnitude % 64);
        const bool raw_float = field.kind != ValueKind::signed_integer && field.step == 0;
        value.second.push_back(raw_float ? quantise(static_cast<double>(word) / 7, field) : word);
      }
    }
    return value;
  }

  void change_at_random(Contents& model, Slot slot, std::uint64_t tick) {
    if (model.contains(slot) && random() % 16 == 0) {
      stream.writer().remove(slot, random() % 2 == 0);
      model.erase(slot);
    }
    if (!model.contains(slot) && random() % 4 == 0) {
      stream.writer().enter(slot, model[slot].first = (random() >> (tick % 60)) | 1);
    }
    for (std::size_t component = 0; model.contains(slot) && component < schema.size();
         ++component) {
      if (const std::uint64_t choice = random() % 8; choice == 0) {
        stream.writer().erase(component, slot);
        model[slot].second.erase(component);
      } else if (choice < 4) {
        const Value& value = model[slot].second[component] = random_value(component, tick);
        stream.set(slot, component, value.second, value.first);
      }
    }
  }

  Schema schema = every_kind();
  TestStream stream{schema, 9};
  std::mt19937_64 random{1};
};

TEST_F(Stream, DeltasAndKeyframesReproduceRandomChangesInEveryEncoding) {
  Contents model;
  const std::array formats{BlockFormat{Encoding::plain}, BlockFormat{Encoding::packed}, compact};
  // By format. The second of each starts afresh from every keyframe, and takes the next delta.
  std::array<std::array<std::optional<StreamState>, 2>, 3> followers;
  for (std::uint64_t tick = 1; tick <= 200; ++tick) {
    for (Slot slot = 0; slot < 80; ++slot) {
      change_at_random(model, slot, tick);
    }
    ASSERT_EQ(stream.state().checksum(), documented_checksum(model));
    for (std::size_t index = 0; index < formats.size(); ++index) {
      for (std::optional<StreamState>& follower : followers[index]) {
        StreamState& state = follower ? *follower : follower.emplace(schema);
        ASSERT_TRUE(apply_frame(stream.changes(tick, formats[index]), state)) << "tick " << tick;
        ASSERT_EQ(contents(state), model);
      }
    }
    for (std::size_t index = 0; index < formats.size(); ++index) {
      StreamState& joiner = followers[index][1].emplace(schema);
      ASSERT_TRUE(apply_frame(stream.keyframe(tick, formats[index]), joiner));
      ASSERT_EQ(contents(joiner), model);
    }
  }
}

TEST_F(Stream, PlainSendsOnlyWhatDiffersInTheNarrowestVector) {
  stream.set(stream.enter(1), pair, {1, 2});
  stream.set(stream.enter(2), pair, {3, 4});
  stream.keyframe(5);
  stream.set(0, pair, {1, 2});
  EXPECT_TRUE(stream.changes(8).empty());
  stream.set(1, pair, {3, -300});

  const auto payload = payload_of(stream.delta(8, {Encoding::plain}));
  const wire::Block& block = *wire::GetServerFrame(payload.data())->message_as_Block();
  EXPECT_EQ(std::tuple(block.stream(), block.tick(), block.baseline(), block.keyframe()),
            std::tuple(9U, 8U, 5U, false));
  ASSERT_EQ(block.components()->size(), 1U);
  const wire::ComponentChanges& changes = *block.components()->Get(0);
  ASSERT_EQ(changes.slots()->size(), 1U);
  ASSERT_EQ(changes.columns()->size(), 1U);
  EXPECT_EQ(changes.columns()->Get(0)->field(), 1);
  EXPECT_EQ(changes.columns()->Get(0)->i16()->Get(0), -300);
}

TEST_F(Stream, PackedSpendsNothingOnSteadyMotionAndLittleOnOneTeleport) {
  const auto move_all = [&](Word time, Word jump) {
    for (Slot slot = 0; slot < 1000; ++slot) {
      stream.set(slot, place, {(time * slot) + (slot == 500 ? jump : 0), 7, -time * 50});
    }
    return stream.delta(static_cast<std::uint64_t>(time)).size();
  };
  for (std::uint64_t id = 1; id <= 1000; ++id) {
    stream.enter(id);
  }
  move_all(1, 0);
  move_all(2, 0);
  EXPECT_LT(move_all(3, 0), 100U);
  EXPECT_LT(move_all(4, 1'000'000'000), 100U + (1000 / 8));
}

TEST_F(Stream, PackedSendsARotationInLittleMoreThanThreeOfItsFields) {
  std::normal_distribution<double> normal;
  for (std::uint64_t id = 1; id <= 1000; ++id) {
    const std::array parts{normal(random), normal(random), normal(random), normal(random)};
    const double length = std::hypot(std::hypot(parts[0], parts[1]), parts[2], parts[3]);
    std::vector<Word> words(4);
    std::ranges::transform(parts, words.begin(),
                           [&](double part) { return std::llround(1000 * part / length); });
    const Slot slot = stream.enter(id);
    stream.set(slot, place, {words[0], words[1], words[2]});
    stream.set(slot, turn, words);
  }
  const auto bytes_of_only = [&](std::size_t component) {
    ComponentSet set(schema.size());
    set[component] = true;
    return stream.changes(1, {Encoding::packed, set}).size();
  };
  EXPECT_LT(bytes_of_only(turn), bytes_of_only(place) + (1000 * 5 / 8));
}

TEST_F(Stream, AFormatWithSomeComponentsShowsAndChecksumsOnlyThose) {
  BlockFormat format{Encoding::packed, ComponentSet(schema.size())};
  format.components[pair] = true;
  stream.set(stream.enter(1), pair, {7, 8});
  stream.set(0, place, {1, 2, 3});
  StreamState state(schema);
  EXPECT_TRUE(apply_frame(stream.keyframe(1, format), state));
  EXPECT_EQ(contents(state), (Contents{{0, {1, {{pair, {Presence::enabled, {7, 8}}}}}}}));
  stream.set(0, place, {4, 5, 6});
  EXPECT_TRUE(stream.changes(2, format).empty());
}

TEST_F(Stream, PlainSkipsComponentsAndFieldsThatTheSchemaLacks) {
  stream.set(stream.enter(1), pair, {7, 8});
  stream.set(0, reals, {1, 1});
  const Schema smaller{{"Tag", {}}, {"Pair", {{"a"}}}};
  StreamState state(smaller);
  apply_frame(stream.keyframe(1, {Encoding::plain}), state);
  EXPECT_EQ(contents(state), (Contents{{0, {1, {{pair, {Presence::enabled, {7}}}}}}}));
}

TEST_F(Stream, ASlotThatIsNotAsTheBlockExpectsIsRefused) {
  stream.enter(1);
  for (const Encoding encoding : {Encoding::plain, Encoding::packed}) {
    StreamState state(schema);
    const Frame keyframe = stream.keyframe(1, {encoding});
    stream.set(0, pair, {static_cast<Word>(encoding), 1});
    EXPECT_THROWS(apply_frame(stream.changes(2, {encoding}), state), "slot 0, which is vacant");
    apply_frame(keyframe, state);
    EXPECT_THROWS(apply_frame(keyframe, state), "slot 0, which is filled already");
  }
}

TEST_F(Stream, AFewBytesCannotMakeAReaderAllocatePastItsBudget) {
  const auto expect_refused = [&](const Frame& frame) {
    EXPECT_LT(frame.size(), 100U);
    MemoryBudget budget(1 << 20);
    {
      StreamState state(schema, &budget);
      const auto payload = payload_of(frame);
      EXPECT_THROWS(apply_block(std::get<Block>(decode_server_message(payload)), state, budget),
                    "more than this client's limit of 1048576 bytes");
    }
    EXPECT_EQ(budget.used(), 0U);
  };
  stream.set(stream.enter(1), path, std::vector<Word>(400'000));
  expect_refused(stream.keyframe(1));
  TestStream sparse(schema, 1);
  sparse.writer().enter(1'000'000, 1);
  expect_refused(sparse.keyframe(1));
}

// The follower also takes the next deltas, which shows that a copy starts with no trend.
TEST_F(Stream, AWriterThatHasRefusedABlockAsTooLargeEncodesTheNextOneRightly) {
  std::vector<Word> words(200'000);
  std::ranges::generate(words, [this] { return static_cast<Word>(random()); });
  stream.set(stream.enter(7), path, words);
  TestStream small(schema, 10);
  small.set(small.enter(8), pair, {1, 2});
  for (const BlockFormat& format : {BlockFormat{Encoding::plain}, BlockFormat{}, compact}) {
    BlockWriter writer(4096);
    for (int round = 0; round < 3; ++round) {
      EXPECT_THROW(writer.encode_keyframe(stream.state(), {9, {}, 1}, format), ProtocolError);
      const Bytes frame = writer.encode_keyframe(small.state(), {10, {}, 1}, format);
      EXPECT_EQ(Frame(frame.begin(), frame.end()), small.keyframe(1, format));
    }
  }
}

TEST_F(Stream, CompactReproducesNewcomersThatAreLikeTheirNeighbours) {
  BlockFormat some = compact;
  some.components = {true, false, false, true, false, false};
  StreamState follower(schema);
  StreamState partial(schema);
  std::size_t bytes = 0;
  std::size_t packed_bytes = 0;
  for (std::uint64_t tick = 1; tick <= 200; ++tick) {
    for (Slot slot = 0; slot < 40; ++slot) {
      if (stream.state().id(slot) != 0 && random() % 8 == 0) {
        stream.writer().remove(slot, true);
      }
      if (stream.state().id(slot) == 0 && random() % 2 == 0) {
        stream.writer().enter(slot, (random() >> 30) | 1);
        stream.set(slot, tag, {}, slot % 7 == 0 ? Presence::disabled : Presence::enabled);
        stream.set(slot, pair, {123'456, slot % 5 == 0 ? static_cast<Word>(random()) : -654'321});
        stream.set(slot, turn, {0, 600, 0, -800});
      }
      if (stream.state().id(slot) != 0) {
        stream.set(slot, place, {static_cast<Word>(tick * slot), 0, 5});
      }
    }
    packed_bytes += stream.changes(tick).size();
    ASSERT_TRUE(apply_frame(stream.changes(tick, some), partial)) << "tick " << tick;
    const Frame frame = stream.delta(tick, compact);
    bytes += frame.size();
    ASSERT_TRUE(apply_frame(frame, follower)) << "tick " << tick;
    ASSERT_EQ(contents(follower), contents(stream.state()));
  }
  EXPECT_LT(bytes, packed_bytes * 2 / 3);
}

TEST_F(Stream, CompactSendsInFullANewcomerThatDiffersBeyondTheMask) {
  const Schema wide{{"Wide", std::vector<FieldSchema>(40, {"f"})}};
  TestStream own(wide, 1);
  StreamState follower(wide);
  std::vector<std::size_t> sizes;
  for (const std::size_t field : {0U, 31U, 32U}) {
    std::vector<Word> words(40, 1000);
    words[field] = 7;
    own.set(own.enter(field + 1), 0, words);
    const Frame frame = own.delta(field + 1, compact);
    ASSERT_TRUE(apply_frame(frame, follower));
    sizes.push_back(frame.size());
  }
  EXPECT_LT(sizes[1], 40U);
  EXPECT_GT(sizes[2], 80U);
  EXPECT_EQ(contents(follower), contents(own.state()));
}

TEST_F(Stream, ACopyOfAModelThatWillNotDoIsRefused) {
  stream.set(stream.enter(1), pair, {1, 2});
  stream.keyframe(1);
  stream.set(stream.enter(2), pair, {1, 3});
  const Frame copy = stream.delta(2, compact);
  const auto apply_to = [&](std::optional<std::size_t> component) {
    TestStream other(schema, 9);
    StreamState state(schema);
    if (component) {
      other.set(other.enter(1), *component, std::vector<Word>(schema[*component].fields.size()));
    }
    apply_frame(other.keyframe(1), state);
    apply_frame(copy, state);
  };
  EXPECT_THROWS(apply_to(std::nullopt), "copies slot 0, which is vacant");
  EXPECT_THROWS(apply_to(path), "has a buffer");
  EXPECT_THROWS(apply_to(tag), "a field that its model lacks");
}

}  // namespace
}  // namespace orrery::test
