#include "cli/schema_text.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include <fmt/format.h>
#include <utf8proc.h>

namespace orrery::server {
namespace {

using CodePoint = utf8proc_int32_t;

/// A byte that is not UTF-8 becomes U+FFFD.
std::vector<CodePoint> code_points_of(std::string_view text) {
  std::vector<CodePoint> points;
  while (!text.empty()) {
    CodePoint point = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    points.push_back(size > 0 ? point : 0xfffd);
    text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  }
  return points;
}

void append_code_point(std::string& text, CodePoint point) {
  std::array<utf8proc_uint8_t, 4> units{};
  text.append(units.begin(), units.begin() + utf8proc_encode_char(point, units.data()));
}

/// Python takes two identifiers for one if they are equal in the normal form NFKC.
std::vector<CodePoint> normal_code_points(std::string_view text) {
  std::string valid;
  for (const CodePoint point : code_points_of(text)) {
    append_code_point(valid, point);
  }
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(valid.c_str())), &std::free);
  if (!normal) {
    throw std::bad_alloc();
  }
  return code_points_of(reinterpret_cast<const char*>(normal.get()));
}

/// Mono takes no character beyond 16 bits, and U+2E2F is a letter that no identifier may have.
bool is_identifier_letter(CodePoint point) {
  const utf8proc_category_t category = utf8proc_category(point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO && point <= 0xffff &&
         point != 0x2e2f;
}

bool is_digit_or_accent(CodePoint point) {
  const utf8proc_category_t category = utf8proc_category(point);
  return point <= 0xffff && (category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_MN ||
                             category == UTF8PROC_CATEGORY_MC);
}

/// Only in Latin, Greek and Cyrillic, because other capitals may be newer than a compiler.
CodePoint capital_of(CodePoint point) {
  const CodePoint capital = utf8proc_toupper(point);
  return capital < 0x500 ? capital : point;
}

std::string escape_code_point(CodePoint point, Escapes escapes) {
  if (escapes == Escapes::utf8) {
    return fmt::format("\\{:03o}", point);
  }
  if (point <= 0xffff) {
    return fmt::format("\\u{:04x}", point);
  }
  const CodePoint beyond = point - 0x10000;
  return escapes == Escapes::utf32 ? fmt::format("\\U{:08x}", point)
                                   : fmt::format("\\u{:04x}\\u{:04x}", 0xd800 + (beyond / 0x400),
                                                 0xdc00 + (beyond % 0x400));
}

}  // namespace

NameSet name_set(std::string_view words) {
  NameSet names;
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    names.emplace(word);
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return names;
}

std::string identifier_from(std::string_view name) {
  std::string identifier;
  for (const CodePoint point : normal_code_points(name)) {
    if (is_identifier_letter(point)) {
      append_code_point(identifier, point);
    } else if (is_digit_or_accent(point)) {
      identifier += identifier.empty() ? "x" : "";
      append_code_point(identifier, point);
    } else if (!identifier.empty() && identifier.back() != '_') {
      identifier += '_';
    }
  }
  return identifier.empty() ? "x" : identifier;
}

std::string pascal_case(std::string_view name) {
  std::string joined;
  bool starts_word = true;
  for (const CodePoint point : code_points_of(identifier_from(name))) {
    if (point != '_') {
      append_code_point(joined, starts_word ? capital_of(point) : point);
    }
    starts_word = point == '_';
  }
  return identifier_from(joined);
}

std::string take_name(const std::string& name, NameSet& taken) {
  // C++ keeps names with two underscores in a row for itself.
  const std::string stem = name.ends_with('_') ? name : name + '_';
  std::string candidate = name;
  for (int attempt = 1; !taken.insert(candidate).second; ++attempt) {
    candidate = attempt == 1 ? stem : stem + std::to_string(attempt);
  }
  return candidate;
}

std::vector<std::string> distinct_identifiers(const std::vector<std::string_view>& names,
                                              std::string (*convert)(std::string_view),
                                              NameSet reserved) {
  std::vector<std::string> identifiers(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (convert(names[index]) == names[index] && reserved.emplace(names[index]).second) {
      identifiers[index] = names[index];
    }
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (identifiers[index].empty()) {
      identifiers[index] = take_name(convert(names[index]), reserved);
    }
  }
  return identifiers;
}

std::string string_literal(std::string_view text, Escapes escapes) {
  std::vector<CodePoint> points = code_points_of(text);
  if (escapes == Escapes::utf8) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    points.assign(bytes, bytes + text.size());
  }
  std::string literal = "\"";
  for (const CodePoint point : points) {
    // A C++ compiler warns of what looks like a trigraph.
    const bool second_question_mark = point == '?' && literal.back() == '?';
    if (point < ' ' || point > '~' || second_question_mark) {
      literal += escape_code_point(point, escapes);
    } else {
      literal += point == '"' || point == '\\' ? "\\" : "";
      literal += static_cast<char>(point);
    }
  }
  return literal + '"';
}

std::string comment_text(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(
      text,
      [](char byte) {
        return (byte < 'a' || byte > 'z') && (byte < 'A' || byte > 'Z') &&
               (byte < '0' || byte > '9') && byte != '-' && byte != '.';
      },
      '_');
  return text;
}

}  // namespace orrery::server
