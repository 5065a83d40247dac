// Public assets on a client's connection, with made-up time and no socket.
#include <gmock/gmock.h>

#include "server/replication/replication_fixture.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

server::PublicAssetFile file_of(const std::string& name, const std::string& bytes) {
  return {name, asset_hash(bytes_of(bytes)), "", std::make_shared<const std::string>(bytes)};
}

std::string counting(std::size_t size) {
  std::string text;
  for (int number = 0; text.size() < size; ++number) {
    text += std::to_string(number);
  }
  return text;
}

class AssetsOnTheWire : public ReplicationFixture {
 protected:
  AssetsOnTheWire() { state.assets = server::PublicAssets(std::array{level}); }

  /// It reads all that comes for a few snapshots, and echoes none of them.
  Transcript talk(const Hello& hello, const std::vector<FetchAsset>& requests) {
    server::Session session(state, now);
    Transcript heard;
    session.receive(encode(hello), now);
    heard.receive(drain(session));
    session.receive(encode(Ack{}), now);
    for (const FetchAsset& request : requests) {
      session.receive(encode(request), now);
    }
    for (int snapshot = 0; snapshot < 3; ++snapshot) {
      publish();
      heard.receive(drain(session));
    }
    return heard;
  }

  server::PublicAssetFile level = file_of("level", counting(2'500'000));
};

TEST_F(AssetsOnTheWire, TheWelcomeListsThemAndAnyOtherHashIsUnknown) {
  const std::string unknown = asset_hash(bytes_of("nothing"));
  const Transcript heard = talk({}, {{unknown}});
  EXPECT_EQ(heard.all<Welcome>().at(0).assets,
            (std::vector<Welcome::Asset>{{"level", level.sha256, level.bytes->size()}}));
  EXPECT_EQ(heard.all<AssetPiece>(), (std::vector<AssetPiece>{{unknown, true, 0, {}, true}}));
}

TEST_F(AssetsOnTheWire, AClientWithoutTheCapabilityIsToldOfNone) {
  const Transcript heard = talk({.capabilities = capability::packed}, {{level.sha256}});
  EXPECT_EQ(heard.all<Welcome>().at(0).capabilities, capability::packed);
  EXPECT_TRUE(heard.all<Welcome>().at(0).assets.empty());
  EXPECT_TRUE(heard.all<AssetPiece>().at(0).unknown);
}

TEST_F(AssetsOnTheWire, ARangeIsCutAtTheEndOfTheFile) {
  const std::size_t size = level.bytes->size();
  const auto pieces =
      talk({.capabilities = capability::assets}, {{level.sha256, 3, 2},
                                                  {level.sha256, size - 1, 100},
                                                  {level.sha256, ~std::uint64_t{0}, 100},
                                                  {level.sha256, 0, 0}})
          .all<AssetPiece>();
  std::vector<std::string> texts;
  for (const AssetPiece& piece : pieces) {
    EXPECT_TRUE(piece.last && !piece.unknown);
    texts.emplace_back(reinterpret_cast<const char*>(piece.bytes.data()), piece.bytes.size());
  }
  EXPECT_THAT(texts, testing::ElementsAre("34", level.bytes->substr(size - 1), "", ""));
}

TEST_F(AssetsOnTheWire, AskingForTooMuchEndsTheConnection) {
  EXPECT_EQ(talk({}, {{level.sha256, 0, max_fetch_bytes + 1}}).farewell(), Reason::too_large);
  EXPECT_EQ(talk({}, {{level.sha256 + "0"}}).farewell(), Reason::too_large);
  const FetchAsset most{level.sha256};
  EXPECT_EQ(talk({}, std::vector(max_open_fetches, most)).farewell(), std::nullopt);
  EXPECT_EQ(talk({}, std::vector(max_open_fetches + 1, most)).farewell(), Reason::too_large);
}

TEST_F(AssetsOnTheWire, PiecesLeaveRoomForEverySnapshotWhileTheLinkIsUnconfirmed) {
  const Transcript heard = talk({}, std::vector(max_open_fetches, FetchAsset{level.sha256}));
  std::size_t bytes = 0;
  for (const AssetPiece& piece : heard.all<AssetPiece>()) {
    EXPECT_LE(piece.bytes.size(), server::AssetSender::max_piece_bytes);
    bytes += piece.bytes.size();
  }
  EXPECT_GT(bytes, 0U);
  EXPECT_LT(bytes, server::SendWindow::initial_size);
  EXPECT_EQ(heard.all<Snapshot>().size(), 3U);
}

TEST_F(AssetsOnTheWire, OnASlowLinkTheAssetArrivesAndSnapshotsKeepUp) {
  const Entity entity = world.create(Count{});
  Viewer& viewer = viewers.emplace_back(*this, client::Options{});
  viewer.bandwidth = 10'000;
  step(3);
  viewer.client.downloads().want(level.sha256, viewer.client.server());
  std::uint64_t worst_lag = 0;
  for (int turn = 0; turn < 400 && viewer.client.downloads().arriving(level.sha256); ++turn) {
    world.set(entity, Count{turn});
    step();
    worst_lag = std::max(worst_lag, tick - viewer.client.replica().tick());
  }
  EXPECT_LE(worst_lag, 3U);
  const auto bytes = viewer.client.downloads().take(level.sha256);
  EXPECT_TRUE(bytes && std::ranges::equal(*bytes, bytes_of(*level.bytes)));
}

}  // namespace
}  // namespace orrery::test
