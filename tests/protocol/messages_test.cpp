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
  const Snapshot snapshot = through_the_wire(Snapshot{1ULL << 40, 3, true});
  EXPECT_EQ(std::tie(snapshot.tick, snapshot.blocks, snapshot.reset),
            std::tuple(1ULL << 40, 3U, true));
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
  const Schema schema = sample_welcome().schema;
  StreamWriter writer(schema, 1);
  for (Word value = 0; value < 5; ++value) {
    writer.set(writer.enter(10), 1, std::array{value, value << 40});
  }
  writer.remove(1, true);
  std::mt19937 random(1);
  int refused = 0;
  int decoded = 0;
  for (const Frame& frame :
       {encode(Hello{.client = "x"}), encode(sample_welcome()), writer.encode_changes(1)}) {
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
          StreamState state(schema);
          block->apply_to(state);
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
