#include <cstring>
#include <map>
#include <set>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/math.hpp>

#include "support/throws.hpp"

namespace orrery::test {
namespace {

// NOLINTNEXTLINE(performance-enum-size): its size is what is tested.
enum class Undeclared : std::int16_t { minus = -3 };

struct Gappy {
  bool flag = false;
  double number = 0;
  std::array<Vec3, 2> ends{};

  bool operator==(const Gappy&) const = default;
};
ORRERY_STRUCT(Gappy, field(flag), field(number), field(ends));

std::string streamed(const auto&... values) {
  std::string bytes;
  ByteWriter(bytes).write(values...);
  return bytes;
}

TEST(ByteStream, WhatIsWrittenIsReadBackInPlaceOfWhatWasThere) {
  const std::tuple original{
      Undeclared::minus,
      Entity(3, 4),
      FixedString<5>("abc"),
      std::string("a\0b", 3),
      std::vector{std::byte{1}, std::byte{255}},
      std::vector{true, false},
      std::set{5, -1},
      std::map<std::string, std::vector<Gappy>>{{"k", {{true, 0.5, {{{1, 2, 3}, {4, 5, 6}}}}}}}};
  const std::string bytes =
      std::apply([](const auto&... values) { return streamed(values...); }, original);
  std::remove_const_t<decltype(original)> copy{};
  std::get<std::set<int>>(copy) = {99};
  ByteReader in(bytes);
  std::apply([&](auto&... values) { in.read(values...); }, copy);
  EXPECT_TRUE(copy == original);
  EXPECT_EQ(in.remaining(), 0U);
}

TEST(ByteStream, NeitherPaddingNorTheBitsOfANanShow) {
  Gappy dirty;
  std::memset(static_cast<void*>(&dirty), 0xff, offsetof(Gappy, ends));
  dirty.flag = false;
  EXPECT_EQ(streamed(dirty), streamed(Gappy{.number = std::numeric_limits<double>::quiet_NaN()}));
  EXPECT_EQ(streamed(dirty).size(), 1U + 8 + 24);
}

TEST(ByteStream, ReadingPastTheEndThrowsHoweverLargeTheCount) {
  std::vector<int> numbers;
  const std::string huge = streamed(~std::uint64_t{0}, 1);
  EXPECT_THROWS(ByteReader(huge).read(numbers), "more than was saved");
  const std::string cut = streamed(std::vector{1, 2}).substr(0, 14);
  EXPECT_THROWS(ByteReader(cut).read(numbers), "more than was saved");
}

TEST(ByteStream, AByteThatIsNoBoolIsRefused) {
  bool flag = false;
  EXPECT_THROWS(ByteReader("\2").read(flag), "no bool");
}

}  // namespace
}  // namespace orrery::test
