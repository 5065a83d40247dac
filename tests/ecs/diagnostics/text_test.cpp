#include <gtest/gtest.h>

#include <orrery/ecs/position.hpp>
#include <orrery/ecs/text.hpp>

namespace elsewhere {

enum class Mood : std::int8_t { glum = -1, merry = 4 };
ORRERY_ENUM(Mood, glum, merry);

struct Diary {
  Mood mood = Mood::glum;
  orrery::FixedString<4> word;
  std::array<std::uint8_t, 2> marks{};
  orrery::Entity about;
};
ORRERY_STRUCT(Diary, field(mood), field(word), field(marks), field(about));

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): as GoogleTest wants them.
struct Secret {};
ORRERY_STRUCT(Secret);
inline void PrintTo(const Secret& /*secret*/, std::ostream* out) { *out << "hush"; }

struct Cell {
  int x = 0;
};
ORRERY_STRUCT(Cell, field(x));
inline std::ostream& operator<<(std::ostream& out, const Cell& cell) {
  return out << "cell_" << cell.x;
}

template <class T>
  requires std::is_enum_v<T>
void PrintTo(const T& /*value*/, std::ostream* out) {
  *out << "some enum";
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

}  // namespace elsewhere

namespace unscoped {

// NOLINTBEGIN(cppcoreguidelines-use-enum-class,misc-use-internal-linkage)
enum Suit : std::uint8_t { hearts = 1 };
ORRERY_ENUM(Suit, hearts);

enum Rank : std::uint8_t { ace = 1 };
ORRERY_ENUM(Rank, ace);
inline std::ostream& operator<<(std::ostream& out, Rank /*rank*/) { return out << 'A'; }
// NOLINTEND(cppcoreguidelines-use-enum-class,misc-use-internal-linkage)

}  // namespace unscoped

namespace orrery::test {
namespace {

using elsewhere::Diary;
using elsewhere::Mood;
using testing::PrintToString;

TEST(Text, GoogleTestPrintsDeclaredTypesByTheirFieldsInAnyNamespaceOrContainer) {
  EXPECT_EQ(PrintToString(Vec3{1, 0.1F, -3e20F}), "Vec3{x: 1, y: 0.1, z: -3e+20}");
  EXPECT_EQ(PrintToString(Position{{0, 2, 0}}), "Position{x: 0, y: 2, z: 0}");
  EXPECT_EQ(PrintToString(std::vector{Entity(2, 1), Entity{}}), "{ 4294967298, none }");
  EXPECT_EQ(PrintToString(std::pair{Mood::glum, FixedString<3>("abc")}), "(glum, \"abc\")");
  EXPECT_EQ(PrintToString(Diary{Mood::merry, "full", {1, 200}, {}}),
            R"(Diary{mood: merry, word: "full", marks: [1, 200], about: none})");
}

TEST(Text, AUsersOwnPrinterForATypeComesFirst) {
  EXPECT_EQ(PrintToString(elsewhere::Secret{}), "hush");
}

// It may be what names the cases of a parameterised test.
TEST(Text, AUsersOwnStreamOperatorComesFirstButAConversionToANumberDoesNot) {
  EXPECT_EQ(PrintToString(elsewhere::Cell{3}), "cell_3");
  EXPECT_EQ(PrintToString(unscoped::ace), "A");
  EXPECT_EQ(PrintToString(unscoped::hearts), "hearts");
}

TEST(Text, AFailedComparisonShowsTheValues) {
  const testing::AssertionResult result =
      testing::internal::CmpHelperEQ("a", "b", Mood::glum, Mood::merry);
  EXPECT_NE(std::string(result.message()).find("Which is: merry"), std::string::npos);
}

TEST(Text, AnEnumeratorWithNoNameIsItsNumber) {
  enum class Unlisted : std::uint8_t { nine = 9 };
  EXPECT_EQ(to_text(Unlisted::nine), "9");
  EXPECT_EQ(to_text(Mood{2}), "2");
}

}  // namespace
}  // namespace orrery::test
