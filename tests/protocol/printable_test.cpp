#include <gtest/gtest.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::test {
namespace {

using protocol::printable;

TEST(Printable, TextInAnyScriptIsKept) { EXPECT_EQ(printable("héros 英雄 🦸"), "héros 英雄 🦸"); }

TEST(Printable, NothingThatATerminalWouldObeyIsKept) {
  EXPECT_EQ(printable("a\x1b[2J\n\x7f"), R"(a\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("\xe2\x80\xa8"), R"(\xe2\x80\xa8)");
}

TEST(Printable, MalformedUtf8IsSpeltOut) {
  EXPECT_EQ(printable("\xc1\x81 \x80 \xe2\x82"), R"(\xc1\x81 \x80 \xe2\x82)");
}

}  // namespace
}  // namespace orrery::test
