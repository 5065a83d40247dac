#include <cmath>
#include <random>

#include <gtest/gtest.h>
#include <orrery_generated.h>

#include <orrery/protocol/messages.hpp>

#include "support/test_stream.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

template <class Message>
Message through_the_wire(const Message& message) {
  if constexpr (std::is_constructible_v<ClientMessage, Message>) {
    return std::get<Message>(decode_client_message(payload_of(encode(message))));
  } else {
    return std::get<Message>(decode_server_message(payload_of(encode(message))));
  }
}

Welcome sample_welcome() {
  return {1,
          99,
          "game",
          "2.0",
          "arena",
          60,
          3,
          {{"Tag", {}},
           {"Look",
            {{"shape", ValueKind::unsigned_integer, 0, {{"cube", 0}, {"ball", 4}}},
             {"size", ValueKind::float32, 0.25}}}}};
}

TEST(Messages, EachSurvivesTheWire) {
  const Hello hello = through_the_wire(Hello{2, 7, "bot"});
  EXPECT_EQ(std::tie(hello.min_version, hello.max_version, hello.client), std::tuple(2, 7, "bot"));
  EXPECT_EQ(through_the_wire(Ping{~0ULL}).token, ~0ULL);
  EXPECT_EQ(through_the_wire(Pong{5}).token, 5U);
  EXPECT_NO_THROW(through_the_wire(Resync{}));
  EXPECT_TRUE(through_the_wire(sample_welcome()) == sample_welcome());
  const Goodbye goodbye = through_the_wire(Goodbye{Reason::not_reading, "why"});
  EXPECT_EQ(std::tie(goodbye.reason, goodbye.detail), std::tuple(Reason::not_reading, "why"));
  const Snapshot snapshot{1ULL << 40, 3, 9, true, 4, {~0ULL}};
  EXPECT_TRUE(through_the_wire(snapshot) == snapshot);
}

TEST(Messages, TheNewestCommonVersionIsAgreed) {
  EXPECT_EQ(agree_version({0, 500}), newest_version);
  EXPECT_EQ(agree_version({newest_version + 1, 500}), std::nullopt);
  EXPECT_EQ(agree_version({0, 0}), std::nullopt);
}

TEST(Messages, LongTextIsCutBetweenLettersAndALongSchemaIsRefused) {
  const std::string text = std::string(max_text_bytes - 1, 'a') + "é";
  EXPECT_EQ(through_the_wire(Hello{.client = text}).client, text.substr(0, max_text_bytes - 1));
  Welcome welcome{.schema = {{"Wide", std::vector<FieldSchema>(max_fields)}}};
  EXPECT_TRUE(through_the_wire(welcome) == welcome);
  welcome.schema[0].fields.emplace_back();
  EXPECT_THROWS(encode(welcome), "replicated fields of Wide: 257 is over the limit of 256");
}

TEST(Messages, ViewsThatBreakTheRulesAreRefusedByBothSides) {
  const auto set = [](std::vector<View> views) { encode(SetViews{1, std::move(views)}); };
  EXPECT_THROWS(set(std::vector<View>(max_views + 1)), "views: 9 is over the limit of 8");
  EXPECT_THROWS(set({{.x = NAN}}), "centre is not finite");
  EXPECT_THROWS(set({{.depth = -1}}), "negative");
  EXPECT_THROWS(set({{.tier = 4}}), "the slowest is 3");
  EXPECT_THROWS(set({{.components = {257, "a"}}}), "components of a view: 257");

  flatbuffers::FlatBufferBuilder builder;
  const auto views = builder.CreateVector(std::vector{wire::CreateView(builder, 0, 0, NAN)});
  builder.Finish(wire::CreateClientFrame(builder, wire::ClientMessage::SetViews,
                                         wire::CreateSetViews(builder, 1, views).Union()),
                 "ORRY");
  EXPECT_THROWS(decode_client_message(
                    std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()))),
                "not a number");
}

TEST(Messages, ASmallWelcomeCannotStandForAHugeSchema) {
  flatbuffers::FlatBufferBuilder builder;
  const auto many = [&](auto table, std::size_t count) {
    return builder.CreateVector(std::vector(count, table));
  };
  const auto component =
      wire::CreateComponentSchema(builder, 0, many(wire::CreateFieldSchema(builder), max_fields));
  const auto welcome = wire::CreateWelcome(builder, 1, 0, 0, 0, 0, 0, 0, many(component, 1000));
  builder.Finish(wire::CreateServerFrame(builder, wire::ServerMessage::Welcome, welcome.Union()),
                 "ORRY");
  EXPECT_THROW(decode_server_message(
                   std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()))),
               ProtocolError);
}

ClientMessage decode_forged(std::uint8_t type, bool with_body) {
  flatbuffers::FlatBufferBuilder builder;
  const auto body = with_body ? wire::CreatePing(builder, 1).Union() : 0;
  builder.Finish(wire::CreateClientFrame(builder, static_cast<wire::ClientMessage>(type), body),
                 "ORRY");
  return decode_client_message(
      std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())));
}

TEST(Messages, AnUnknownKindIsSkippedAndAMissingBodyIsMalformed) {
  EXPECT_TRUE(std::holds_alternative<Unknown>(decode_forged(200, true)));
  EXPECT_THROW(decode_forged(1, false), ProtocolError);
  EXPECT_THROW(decode_client_message({}), ProtocolError);
}

// Under the sanitizers this also shows that nothing reads out of bounds.
TEST(Messages, DamagedBytesAreDecodedOrRefusedAndNothingElse) {
  Schema schema = sample_welcome().schema;
  schema.push_back({.name = "Path", .fields = {{"x"}}, .buffer = true, .enableable = true});
  TestStream stream(schema, 1);
  for (Word value = 0; value < 5; ++value) {
    const Slot slot = stream.enter(10);
    stream.set(slot, 1, {value, value << 40});
    stream.set(slot, 2, {value, 7}, Presence::disabled);
  }
  std::mt19937 random(1);
  int refused = 0;
  int decoded = 0;
  for (const Frame& frame :
       {encode(Hello{.client = "x"}), encode(sample_welcome()),
        stream.keyframe(1, {Encoding::plain}), stream.keyframe(1, {Encoding::packed})}) {
    for (int trial = 0; trial < 3000; ++trial) {
      std::vector<std::byte> payload = payload_of(frame);
      payload[random() % payload.size()] = static_cast<std::byte>(random());
      payload.resize(trial % 8 == 0 ? random() % payload.size() : payload.size());
      payload.shrink_to_fit();
      try {
        if (frame == encode(Hello{.client = "x"})) {
          decode_client_message(payload);
        } else if (const auto message = decode_server_message(payload);
                   const auto* block = std::get_if<Block>(&message)) {
          MemoryBudget budget(1 << 20);
          StreamState state(schema, &budget);
          apply_block(*block, state, budget);
        }
        ++decoded;
      } catch (const ProtocolError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(decoded, 1000);
}

}  // namespace
}  // namespace orrery::test
