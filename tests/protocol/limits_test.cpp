// Each limit of the protocol that a message can reach by itself: just at it, and one past it.
#include <functional>

#include <gtest/gtest.h>

#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

struct WireLimit {
  const char* what;
  std::size_t most;
  bool from_client;
  std::function<Frame(std::size_t)> frame;
};

template <class T>
std::vector<T> named(std::size_t count) {
  std::vector<T> items(count);
  for (std::size_t index = 0; index < count; ++index) {
    items[index].name = std::to_string(index);
  }
  return items;
}

Frame welcome_with(Schema schema) { return encode(Welcome{.schema = std::move(schema)}); }

/// Components of 256 entries each, and the rest as tags.
Frame welcome_of_entries(std::size_t count) {
  Schema schema = named<ComponentSchema>((count / 256) + (count % 256));
  for (ComponentSchema& component : std::span(schema).first(count / 256)) {
    component.fields = named<FieldSchema>(255);
  }
  return welcome_with(schema);
}

TEST(WireLimits, AMessageAtOneArrivesAndOnePastItIsRefused) {
  using Size = std::size_t;
  const std::vector<WireLimit> limits{
      {"token", 4096, true, [](Size n) { return encode(Hello{.token = std::string(n, 't')}); }},
      {"service", 64, true, [](Size n) { return encode(Join{.service = std::string(n, 's')}); }},
      {"views", 8, true, [](Size n) { return encode(SetViews{1, std::vector<View>(n)}); }},
      {"components of a view", 256, true,
       [](Size n) { return encode(SetViews{1, {{.components = {n, "a"}}}}); }},
      {"streams", 1024, true, [](Size n) { return encode(Resync{std::vector<std::uint64_t>(n)}); }},
      {"commands", 16'384, true,
       [](Size n) { return encode(protocol::Commands{1, std::vector<Value>(n)}); }},
      {"data", 1 << 20, true,
       [](Size n) { return encode(protocol::Commands{1, {{0, {}, std::vector<std::byte>(n)}}}); }},
      {"answers", 16'384, false, [](Size n) { return encode(Answers{std::vector<Answer>(n)}); }},
      {"components", 4096, false, [](Size n) { return welcome_with(named<ComponentSchema>(n)); }},
      {"structs", 1024, false,
       [](Size n) { return encode(Welcome{.structs = named<StructSchema>(n)}); }},
      {"fields", 256, false, [](Size n) { return welcome_with({{"C", named<FieldSchema>(n)}}); }},
      {"enumerators", 256, false,
       [](Size n) {
         return welcome_with({{"C", {{.name = "f", .enumerators = named<Enumerator>(n)}}}});
       }},
      {"entries", 65'536, false, welcome_of_entries}};
  for (const WireLimit& limit : limits) {
    const auto send = [&](std::size_t count) {
      const std::vector<std::byte> payload = payload_of(limit.frame(count));
      return limit.from_client ? decode_client_message(payload).index()
                               : decode_server_message(payload).index();
    };
    EXPECT_NO_THROW(send(limit.most)) << limit.what;
    EXPECT_THROW(send(limit.most + 1), ProtocolError) << limit.what;
  }
}

TEST(DatagramLimits, OnlyTheNewestInputsThatFitAreRepeated) {
  using namespace protocol;
  for (const auto& [words, fitting] : {std::pair(1U, 32U), {50U, 2U}, {256U, 0U}}) {
    ClientDatagram message;
    for (std::uint64_t sequence = 1; sequence <= 40; ++sequence) {
      const Value value{0, std::vector<Word>(words, INT64_MAX - static_cast<Word>(sequence))};
      message.inputs.push_back({.values = {value}, .sequence = sequence});
    }
    const std::vector<Input> sent = decode_client_datagram(encode_datagram(message)).inputs;
    EXPECT_TRUE(std::ranges::equal(sent, std::span(message.inputs).last(fitting))) << words;
  }
}

TEST(DatagramLimits, ALargeStateIsLeftOutAndTooManyMoversAreRefused) {
  using namespace protocol;
  ServerDatagram message{.state = Prediction{1, 1, std::string(max_datagram_state_bytes, 's')}};
  EXPECT_TRUE(decode_server_datagram(encode_datagram(message)).state);
  message.state->owned += 's';
  EXPECT_FALSE(decode_server_datagram(encode_datagram(message)).state);
  message.movers.resize(max_movers + 1);
  EXPECT_THROW(decode_server_datagram(encode_datagram(message)), ProtocolError);
}

}  // namespace
}  // namespace orrery::test
