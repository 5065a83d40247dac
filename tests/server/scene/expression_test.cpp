#include "scene/expression.hpp"

#include <gtest/gtest.h>

#include "support/throws.hpp"

namespace orrery::test {
namespace {

using server::Value;

Value evaluate(const std::string& formula) {
  return server::evaluate(formula, {{"n", std::int64_t{16}}, {"on", true}, {"größe", 0.5}});
}

TEST(Formula, ItFollowsArithmetic) {
  EXPECT_EQ(evaluate(" 1 + 2 * 3 - 8 / 4 / 2"), Value(6.0));
  EXPECT_EQ(evaluate("-(1 - 4) * größe"), Value(1.5));
  EXPECT_EQ(evaluate("max(10, sqrt(n)) + min(n, 1e-1)"), Value(10.1));
  EXPECT_EQ(evaluate("floor(n / 3) + floor(-0.5)"), Value(4.0));
}

TEST(Formula, ABareParameterKeepsItsType) {
  EXPECT_EQ(evaluate("on"), Value(true));
  EXPECT_EQ(evaluate("n"), Value(std::int64_t{16}));
}

TEST(Formula, EachMistakeIsExplained) {
  EXPECT_THROWS(evaluate(""), "expected a number or a parameter at the end");
  EXPECT_THROWS(evaluate("1 2"), "expected an operator at '2'");
  EXPECT_THROWS(evaluate("(1"), "expected ')'");
  EXPECT_THROWS(evaluate("max(1)"), "expected ','");
  EXPECT_THROWS(evaluate("onn"), "unknown parameter 'onn' (did you mean 'on'?)");
  EXPECT_THROWS(evaluate("sqr(4)"), "did you mean 'sqrt'");
  EXPECT_THROWS(evaluate("on + 1"), "true is not a number");
  EXPECT_THROWS(evaluate("1 / 0"), "not finite");
  EXPECT_THROWS(evaluate("1e999"), "expected a finite number");
  EXPECT_THROWS(evaluate("sqrt(-n)"), "sqrt is given -16");
  EXPECT_THROWS(evaluate(std::string(1001, '(')), "at most 1000 bytes");
}

}  // namespace
}  // namespace orrery::test
