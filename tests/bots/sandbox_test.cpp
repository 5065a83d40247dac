#include "lua/sandbox.hpp"

#include "lua/tables.hpp"
#include "support/throws.hpp"

namespace orrery::bots {
namespace {

using testing::HasSubstr;

std::string ending_of(const std::string& text, std::uint32_t seed = 1, std::uint64_t bot = 1) {
  const Script script{"a.lua", text};
  const Sandbox::Turn turn = Sandbox(script, seed, bot).resume();
  return turn.error ? turn.place + ": " + *turn.error : "returned";
}

TEST(Sandbox, EveryKindOfErrorHasItsFileAndLine) {
  EXPECT_THROWS(ending_of("\n\nif then"), "a.lua:3: unexpected symbol");
  EXPECT_EQ(ending_of("\nassert(1 > 2, 'too few')"), "a.lua:2: too few");
  EXPECT_EQ(ending_of("local function f()\nerror({})\nend\nf()"),
            "a.lua:2: an error that is not text");
  EXPECT_THAT(ending_of("local t\n\nreturn t.x"), HasSubstr("a.lua:3: attempt to index"));
  EXPECT_THAT(ending_of("local function f() return 1 + f() end f()"), HasSubstr("a.lua:1: "));
}

TEST(Sandbox, AScriptThatNeverWaitsIsStoppedEvenIfItCatchesErrors) {
  const std::string stopped = "a.lua:2: the script ran 10 million instructions without waiting";
  EXPECT_EQ(ending_of("\nwhile true do end"), stopped);
  EXPECT_EQ(ending_of("\nwhile true do pcall(function() while true do end end) end"), stopped);
  EXPECT_EQ(ending_of("for _ = 1, 1000000 do end"), "returned");
}

TEST(Sandbox, MemoryIsLimitedButGarbageDoesNotCount) {
  EXPECT_EQ(ending_of("local t = {}\nfor i = 1, 99 do t[i] = ('x'):rep(1 << 20) end"),
            "a.lua:2: the script needs more than 16 MiB");
  EXPECT_EQ(ending_of("for _ = 1, 99 do local _ = ('x'):rep(1 << 20) end"), "returned");
}

TEST(Sandbox, ItHasNoWayToFilesOrOtherCode) {
  EXPECT_EQ(ending_of("assert(not (os or io or debug or package or require or load or dofile or "
                      "loadfile)) assert(setmetatable({}, {__index = {x = 1}}).x == 1)"),
            "returned");
  EXPECT_THAT(ending_of("setmetatable({}, {__gc = error})"), HasSubstr("__gc is not allowed"));
  EXPECT_THROWS(ending_of("\x1bLua"), "binary chunk");
}

TEST(Sandbox, RandomNumbersDependOnlyOnTheSeedAndTheBot) {
  const std::string draw = "error(math.random(1 << 60))";
  EXPECT_EQ(ending_of(draw, 5, 9), ending_of(draw, 5, 9));
  EXPECT_NE(ending_of(draw, 5, 9), ending_of(draw, 5, 10));
  EXPECT_NE(ending_of(draw, 5, 9), ending_of(draw, 6, 9));
}

TEST(Tables, NestedFieldsAreNestedTablesBothWays) {
  const protocol::Fields fields{{"id", std::int64_t{1} << 60},
                                {"points[0].x", 1.5},
                                {"points[1].x", 2.5},
                                {"look.name", "é"},
                                {"look.on", true}};
  const Script script{"a.lua",
                      "assert(t.points[2].x == 2.5 and t.look.on) loop = {} loop.a = loop"};
  Sandbox sandbox(script, 1, 1);
  push_fields(sandbox.state(), fields);
  EXPECT_THAT(fields_at(sandbox.state(), -1), testing::UnorderedElementsAreArray(fields));
  lua_setglobal(sandbox.state(), "t");
  EXPECT_EQ(sandbox.resume().error, std::nullopt);
  lua_getglobal(sandbox.state(), "loop");
  EXPECT_THROWS(fields_at(sandbox.state(), -1), "nested too deeply");
}

}  // namespace
}  // namespace orrery::bots
