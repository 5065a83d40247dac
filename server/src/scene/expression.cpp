#include "scene/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/input_error.hpp"
#include "base/spelling.hpp"

namespace orrery::server {
namespace {

// It also bounds the parser's recursion.
constexpr std::size_t max_formula_bytes = 1000;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

class Parser {
 public:
  Parser(std::string_view text, const Parameters& parameters)
      : rest_(text), parameters_(&parameters) {}

  Value whole() {
    Value value = sum();
    skip_spaces();
    if (!rest_.empty()) {
      expected("an operator");
    }
    return value;
  }

 private:
  Value sum() {
    Value value = product();
    for (char sign = 0; (sign = take_one_of("+-")) != 0;) {
      const double right = number(product());
      value = finite(sign == '+' ? number(value) + right : number(value) - right);
    }
    return value;
  }

  Value product() {
    Value value = factor();
    for (char sign = 0; (sign = take_one_of("*/")) != 0;) {
      const double right = number(factor());
      value = finite(sign == '*' ? number(value) * right : number(value) / right);
    }
    return value;
  }

  Value factor() {
    if (take_one_of("-") != 0) {
      return -number(factor());
    }
    if (take_one_of("(") != 0) {
      return operand_before(")");
    }
    if (!rest_.empty() && (is_digit(rest_.front()) || rest_.front() == '.')) {
      return literal();
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of("+-*/(), \t"));
    if (name.empty()) {
      expected("a number or a parameter");
    }
    rest_.remove_prefix(name.size());
    if (take_one_of("(") != 0) {
      return call(name);
    }
    if (const auto found = parameters_->find(name); found != parameters_->end()) {
      return found->second;
    }
    throw InputError(
        unknown_name("parameter", name, names_of(*parameters_, &Parameters::value_type::first)));
  }

  double literal() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{}) {
      expected("a finite number");
    }
    rest_ = {end, rest_.end()};
    return value;
  }

  double call(std::string_view name) {
    if (name == "sqrt") {
      const double argument = operand_before(")");
      if (argument < 0) {
        throw InputError("sqrt is given " + describe(argument) + ", which is negative");
      }
      return std::sqrt(argument);
    }
    if (name == "floor") {
      return std::floor(operand_before(")"));
    }
    if (name != "min" && name != "max") {
      throw InputError(unknown_name(
          "function", name, std::array<std::string_view, 4>{"sqrt", "floor", "min", "max"}));
    }
    const double first = operand_before(",");
    const double second = operand_before(")");
    return name == "min" ? std::min(first, second) : std::max(first, second);
  }

  double operand_before(std::string_view closer) {
    const double value = number(sum());
    if (take_one_of(closer) == 0) {
      expected("'" + std::string(closer) + "'");
    }
    return value;
  }

  static double number(const Value& value) {
    if (const auto result = as_number(value)) {
      return *result;
    }
    throw InputError(describe(value) + " is not a number");
  }

  static double finite(double value) {
    if (!std::isfinite(value)) {
      throw InputError("the result is not finite");
    }
    return value;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
  }

  char take_one_of(std::string_view letters) {
    skip_spaces();
    if (rest_.empty() || letters.find(rest_.front()) == std::string_view::npos) {
      return 0;
    }
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  [[noreturn]] void expected(const std::string& what) const {
    throw InputError("expected " + what +
                     (rest_.empty() ? " at the end" : " at '" + std::string(rest_) + "'"));
  }

  std::string_view rest_;
  const Parameters* parameters_;
};

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Value evaluate(std::string_view formula, const Parameters& parameters) {
  if (formula.size() > max_formula_bytes) {
    throw InputError("a formula may have at most " + std::to_string(max_formula_bytes) + " bytes");
  }
  return Parser(formula, parameters).whole();
}

std::optional<Value> parse_number(std::string_view text) {
  if (const auto integer = parse_whole_text<std::int64_t>(text)) {
    return *integer;
  }
  if (const auto real = parse_whole_text<double>(text); real && std::isfinite(*real)) {
    return *real;
  }
  return std::nullopt;
}

std::optional<double> as_number(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return static_cast<double>(*integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return *real;
  }
  return std::nullopt;
}

std::string describe(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return '"' + *text + '"';
  }
  if (const auto* flag = std::get_if<bool>(&value)) {
    return *flag ? "true" : "false";
  }
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return std::to_string(*integer);
  }
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), std::get<double>(value)).ptr};
}

}  // namespace orrery::server
