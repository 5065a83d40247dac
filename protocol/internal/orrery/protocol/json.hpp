// Values as JSON, in the one shape that dumps and everything else that people read have in common.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::protocol {

/// Quoted. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

/// Writes the values of one component or struct as objects. The fields must outlive it.
class JsonShape {
 public:
  explicit JsonShape(std::span<const FieldSchema> fields);

  /// Takes one word for each field.
  void append(std::span<const Word> words, std::string& out) const;

 private:
  std::span<const FieldSchema> fields_;
  /// The text before each field's value, and after the last.
  std::vector<std::string> joints_;
};

}  // namespace orrery::protocol
