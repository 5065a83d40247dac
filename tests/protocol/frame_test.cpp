#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/protocol/frame.hpp>

#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::string_view_literals;

TEST(Frame, TheLengthIsFourBytesLittleEndian) {
  const Frame frame = make_frame(std::vector<std::byte>(0x0102));
  EXPECT_TRUE(std::ranges::equal(std::span(frame).first(4), bytes_of("\x02\x01\0\0"sv)));
  EXPECT_EQ(frame.size(), 0x0106U);
}

TEST(Frame, PayloadsComeOutWholeHoweverTheStreamIsCut) {
  const Bytes stream = bytes_of("\3\0\0\0abc\0\0\0\0\5\0\0\0hello"sv);
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    FrameReader reader(5);
    std::vector<std::string> payloads;
    for (std::size_t start = 0; start < stream.size(); start += piece) {
      for (Bytes input = stream.subspan(start, std::min(piece, stream.size() - start));
           !input.empty();) {
        if (reader.read(input)) {
          payloads.emplace_back(reinterpret_cast<const char*>(reader.payload().data()),
                                reader.payload().size());
        }
      }
    }
    EXPECT_THAT(payloads, testing::ElementsAre("abc", "", "hello"));
    EXPECT_FALSE(reader.inside_frame());
  }
}

TEST(Frame, ALengthOverTheLimitIsRefusedAtOnce) {
  FrameReader reader(5);
  Bytes input = bytes_of("\6\0\0\0"sv);
  EXPECT_THROWS(reader.read(input), "a frame of 6 bytes is over the limit of 5");
}

TEST(Frame, AClaimedLengthAllocatesNothing) {
  FrameReader reader(max_server_payload);
  Bytes input = bytes_of("\0\0\0\x10x"sv);
  EXPECT_FALSE(reader.read(input));
  EXPECT_TRUE(reader.inside_frame());
  EXPECT_LT(reader.payload().capacity(), 100U);
}

}  // namespace
}  // namespace orrery::test
