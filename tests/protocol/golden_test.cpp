// golden.txt pins the bytes of every message, because shipped clients depend on them and
// `flatc --conform` misses several ways to break them. Add lines to it; never change one.
#include <fstream>

#include <gtest/gtest.h>

#include "support/test_stream.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

Frame golden(const std::string& name, const std::string& suggestion = "") {
  std::ifstream file(ORRERY_GOLDEN);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name + " ")) {
      Frame frame;
      for (std::size_t digit = name.size() + 1; digit < line.size(); digit += 2) {
        frame.push_back(static_cast<std::byte>(std::stoi(line.substr(digit, 2), nullptr, 16)));
      }
      return frame;
    }
  }
  throw std::runtime_error("golden.txt has no line for " + name + "\n" + suggestion);
}

void expect_golden(const std::string& name, const Frame& frame) {
  std::string line = name + " ";
  for (const std::byte byte : frame) {
    for (const unsigned shift : {4U, 0U}) {
      line += "0123456789abcdef"[(std::to_integer<unsigned>(byte) >> shift) & 15U];
    }
  }
  const Frame pinned = golden(name, line);
  // The widths of a packed block's runs are the encoder's choice.
  EXPECT_TRUE(name.starts_with("packed") || name.starts_with("compact")
                  ? frame.size() <= pinned.size()
                  : frame == pinned)
      << "it is now encoded as\n"
      << line;
}

template <class Message>
void expect_pinned(const std::string& name, const Message& message) {
  expect_golden(name, encode(message));
  const std::vector<std::byte> payload = payload_of(golden(name));
  if constexpr (std::is_constructible_v<ClientMessage, Message>) {
    EXPECT_TRUE(std::get<Message>(decode_client_message(payload)) == message) << name;
  } else {
    EXPECT_TRUE(std::get<Message>(decode_server_message(payload)) == message) << name;
  }
}

Schema golden_schema() {
  const auto stepped = [](const char* name) {
    return FieldSchema{name, ValueKind::float32, 0.001};
  };
  return {{.name = "Alive", .fields = {}, .enableable = true},
          {"Look",
           {{"shape", ValueKind::unsigned_integer, 0, {{"cube", 0}, {"ball", 4}}},
            {"size", ValueKind::float32},
            {"name", ValueKind::text}}},
          {.name = "Path", .fields = {{"to", ValueKind::entity}}, .buffer = true},
          {"Position", {stepped("x"), stepped("y"), stepped("z")}},
          {.name = "Rotation",
           .fields = {stepped("x"), stepped("y"), stepped("z"), stepped("w")},
           .rotation = true},
          {.name = "Score", .fields = {{"points"}}, .singleton = true, .part = Part::owner}};
}

TEST(Golden, EveryMessageHasItsPinnedBytes) {
  const View view{1.5, -2, 32, 48, (1ULL << 32) + 7, 2, {"Position", "Look"}};
  expect_pinned("hello", Hello{1, 1, "bot", capability::packed, {view, {}}, "secret", "arena"});
  expect_pinned("ping", Ping{5, 1000});
  expect_pinned("resync", Resync{{3, 1ULL << 40}});
  expect_pinned("ack", Ack{1ULL << 33});
  expect_pinned("set_views", SetViews{2, {view}});
  expect_pinned("welcome",
                Welcome{1,
                        99,
                        "game",
                        "2.0",
                        "arena",
                        60,
                        3,
                        golden_schema(),
                        capability::packed,
                        500,
                        {-16, -32, 48, 64},
                        {{"Jump", Use::command, {{"height", ValueKind::float32}}, {0x3f800000}}},
                        true});
  expect_pinned("goodbye", Goodbye{Reason::not_reading, "why"});
  expect_pinned("pong", Pong{5, 1'500'000'000});
  expect_pinned("snapshot", Snapshot{1ULL << 33, 2, 6, true, 2, {4, 9}, 70, -2, 60});
}

TEST(Golden, EveryMessageOfPlayHasItsPinnedBytes) {
  const Value value{3, {-1, 1LL << 40}, {std::byte{1}, std::byte{2}}};
  expect_pinned("join", Join{value, "c0ffee", "feed"});
  expect_pinned("commands", Commands{1ULL << 33, {value, {}}});
  expect_pinned("input", Input{70, 64, {value}});
  expect_pinned("leave", Leave{});
  expect_pinned("admitted", Admitted{(1ULL << 32) + 7, "c0ffee", 12, 30'000});
  expect_pinned("answers", Answers{{{13, Outcome::accepted, 70, (1ULL << 32) + 8},
                                    {14, Outcome::rejected, 70, 0, "why"}}});
  expect_pinned("event", Event{70, value});
}

TEST(Golden, EveryMessageOfAssetsHasItsPinnedBytes) {
  const std::string hash = asset_hash(bytes_of("abc"));
  EXPECT_EQ(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  expect_pinned("welcome_with_assets", Welcome{.capabilities = capability::assets,
                                               .assets = {{"level", hash, 3, "east"}}});
  expect_pinned("fetch_asset", FetchAsset{hash, 1, 4096});
  expect_pinned("asset_piece", AssetPiece{hash, false, 1, {std::byte{'b'}, std::byte{'c'}}, true});
  expect_pinned("unknown_asset", AssetPiece{hash, true, 0, {}, true});
}

TEST(Golden, EveryMessageOfMatchesHasItsPinnedBytes) {
  expect_pinned("hello_for_a_queue", Hello{.capabilities = capability::matches,
                                           .views = {},
                                           .match = {"duel", "friends", 2, true, "K7QX2M9D"}});
  expect_pinned(
      "hello_with_a_ticket",
      Hello{
          .capabilities = capability::matches, .views = {}, .world = "duel.1", .ticket = "c0ffee"});
  expect_pinned("waiting", Waiting{3, 4, "K7QX2M9D"});
  expect_pinned("moved",
                Goodbye{Reason::moved,
                        "why",
                        {"duel.1", "c0ffee", "b.example", 7777, 7778, "wss://b.example/ws"}});
}

TEST(Golden, EveryMessageOfDatagramsHasItsPinnedBytes) {
  expect_pinned("datagram_offer", DatagramOffer{"c0ffee", "0123456789abcdef"});
  expect_pinned("numbered_input", Input{.tick = 93, .sequence = 7});

  const Value value{3, {-1, 1LL << 40}};
  const ClientDatagram inputs{
      300,
      290,
      {{93, 84, {value}, 192, true, 7}, {94, 85, {value}, 0, false, 8}, {94, 83, {}, 0, false, 9}}};
  expect_golden("client_datagram", encode_datagram(inputs));
  EXPECT_TRUE(decode_client_datagram(golden("client_datagram")) == inputs);

  const ServerDatagram news{
      301,
      9,
      1ULL << 33,
      3,
      Prediction{1ULL << 33, 70, "owned"},
      {{(1ULL << 32) + 7, {1500, 0, -2000}},
       {(2ULL << 32) + 300, {1, 2, 3, 0, 6000, 0, -8000, (1LL << 32) + 7, 60}}}};
  expect_golden("server_datagram", encode_datagram(news));
  EXPECT_TRUE(decode_server_datagram(golden("server_datagram")) == news);
}

TEST(Golden, EveryMessageOfPredictionHasItsPinnedBytes) {
  expect_pinned(
      "welcome_with_prediction",
      Welcome{.capabilities = capability::prediction, .predictor = "yard", .prediction = "offer"});
  expect_pinned("prediction", Prediction{1ULL << 33, 70, "owned", "scenery"});
}

TEST(Golden, AStreamHasItsPinnedBytesInBothEncodings) {
  const Schema schema = golden_schema();
  for (const auto& [name, encoding] : {std::pair(std::string("plain"), Encoding::plain),
                                       std::pair(std::string("packed"), Encoding::packed)}) {
    TestStream stream(schema, 300);
    const auto move_all = [&](Word time) {
      for (Slot slot = 0; slot < 6; ++slot) {
        stream.set(slot, 3, {(1000 * Word{slot}) + (time * 50), 0, slot == 4 ? time << 30 : -time});
      }
      stream.set(1, 4, {0, 600 + time, 0, -800 + time});
    };
    for (std::uint64_t index = 0; index < 8; ++index) {
      stream.enter((1ULL << 32) + (index * index));
    }
    move_all(0);
    stream.set(0, 0, {});
    stream.set(2, 1, {4, 0x3f000000, 0x6b6f});
    stream.delta(1);
    move_all(1);
    expect_golden(name + "_keyframe", stream.keyframe(1ULL << 33, {encoding}));

    stream.writer().remove(6, false);
    stream.writer().remove(7, true);
    stream.writer().enter(7, (2ULL << 32) + 49);
    move_all(2);
    stream.set(0, 0, {}, Presence::disabled);
    stream.writer().erase(1, 2);
    stream.set(7, 2, {(1LL << 32) + 1, 0, (1LL << 32) + 4});
    expect_golden(name + "_delta", stream.delta((1ULL << 33) + 3, {encoding}));

    StreamState state(schema);
    EXPECT_TRUE(apply_frame(golden(name + "_keyframe"), state));
    EXPECT_TRUE(apply_frame(golden(name + "_delta"), state));
    EXPECT_EQ(state.checksum(), stream.state().checksum());
  }
}

TEST(Golden, TimingHasItsPinnedBytes) {
  expect_pinned("timed_snapshot", Snapshot{.tick = 90,
                                           .lag = 18,
                                           .paused = true,
                                           .least_lag = 3,
                                           .tier_lags = {0, 3, 6, 0},
                                           .stream_tiers = {{7, 1}, {9, StreamTier::none}},
                                           .tightest_input = 93,
                                           .tightest_lead = -2});
  expect_pinned("paced_input", Input{.tick = 93, .seen = 84, .seen_fraction = 192, .pinned = true});
}

TEST(Golden, MissedDeathsHaveTheirPinnedBytes) {
  expect_pinned("snapshot_with_missed_deaths",
                Snapshot{.tick = 90, .missed_deaths = {(1ULL << 32) + 7, (2ULL << 32) + 300}});
}

TEST(Golden, ACompactStreamHasItsPinnedBytes) {
  const Schema schema = golden_schema();
  const BlockFormat compact{.compact = true};
  TestStream stream(schema, 300);
  const auto add = [&](std::uint64_t id, Word x) {
    const Slot slot = stream.enter(id);
    stream.set(slot, 1, {4, 0x3f000000, 0x6b6f});
    stream.set(slot, 3, {x, 0, -7});
  };
  add((1ULL << 32) + 5, 1000);
  expect_golden("compact_keyframe", stream.keyframe(1ULL << 33, compact));
  stream.set(0, 3, {1050, 0, -7});
  add((3ULL << 32) + 900, -2000);
  add((1ULL << 32) + 2, -2000);
  stream.set(stream.enter((1ULL << 32) + 6), 0, {});
  expect_golden("compact_delta", stream.delta((1ULL << 33) + 3, compact));

  StreamState state(schema);
  EXPECT_TRUE(apply_frame(golden("compact_keyframe"), state));
  EXPECT_TRUE(apply_frame(golden("compact_delta"), state));
  EXPECT_EQ(state.checksum(), stream.state().checksum());
}

}  // namespace
}  // namespace orrery::test
