// Fetching public assets from a server that is played by hand.
#include "downloads.hpp"

#include <gtest/gtest.h>

#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

class ClientDownloads : public testing::Test {
 protected:
  ClientDownloads() { downloads.want(hash, server); }

  std::vector<std::byte> requests() {
    std::vector<std::byte> output;
    downloads.write(output);
    return output;
  }

  void give(std::uint64_t offset, std::string_view text, bool last = true) {
    const Bytes bytes = bytes_of(text);
    downloads.add({hash, false, offset, {bytes.begin(), bytes.end()}, last});
  }

  std::string hash = asset_hash(bytes_of("abcd"));
  Welcome server{.assets = {{"a", hash, 4}, {"b", "large", 7}}};
  client::Downloads downloads{10};
};

TEST_F(ClientDownloads, ANewConnectionGoesOnFromWhereTheLastEnded) {
  EXPECT_EQ(requests(), encode(FetchAsset{hash, 0}));
  give(0, "ab", false);
  EXPECT_TRUE(requests().empty());
  downloads.greet(server);
  EXPECT_EQ(requests(), encode(FetchAsset{hash, 2}));
  EXPECT_FALSE(downloads.take(hash));
  give(2, "cd");
  EXPECT_EQ(asset_hash(downloads.take(hash).value_or(Frame())), hash);
}

TEST_F(ClientDownloads, OneThatTheServerNoLongerListsIsDropped) {
  downloads.greet({});
  EXPECT_FALSE(downloads.arriving(hash));
  EXPECT_THROWS(downloads.want(hash, {}), "no public asset has the hash");
}

TEST_F(ClientDownloads, WrongBytesAreRefused) {
  EXPECT_THROWS(give(0, "abcd"), "was not asked for");
  requests();
  EXPECT_THROWS(give(1, "bcd"), "does not fit");
  EXPECT_THROWS(give(0, "abcde"), "does not fit");
  EXPECT_THROWS(give(0, ""), "does not fit");
  EXPECT_THROWS(give(0, "abce"), "do not have its hash");
  EXPECT_FALSE(downloads.take(hash));
}

TEST_F(ClientDownloads, TogetherTheyStayWithinTheLimitOfMemory) {
  EXPECT_THROW(downloads.want("large", server), std::length_error);
}

}  // namespace
}  // namespace orrery::test
