// Turns the names and the text that a game has chosen into identifiers and literals of generated
// code. Nothing that a game chose reaches the output but through these.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::server {

using NameSet = std::set<std::string, std::less<>>;

/// The words of a list that has spaces between them.
NameSet name_set(std::string_view words);

/// An identifier that all four languages take, unless it is a keyword. It starts with a letter, and
/// has one underscore for each run of characters that are no letters or digits.
std::string identifier_from(std::string_view name);

/// The same, with "max_players" as "MaxPlayers".
std::string pascal_case(std::string_view name);

/// Adds the first of `name`, `name_`, `name_2` and so on that is free to `taken`, and returns it.
std::string take_name(const std::string& name, NameSet& taken);

/// A different identifier for each name, none of them `reserved`. A name that `convert` leaves as
/// it is has the first claim to itself.
std::vector<std::string> distinct_identifiers(const std::vector<std::string_view>& names,
                                              std::string (*convert)(std::string_view),
                                              NameSet reserved);

/// How a language writes the characters of a string that are not ASCII.
enum class Escapes : std::uint8_t { utf8, utf16, utf32 };

/// A string literal in double quotes, all of it printable ASCII.
std::string string_literal(std::string_view text, Escapes escapes);

/// The name with an underscore for each byte that could mean something in a comment.
std::string comment_text(std::string_view name);

}  // namespace orrery::server
