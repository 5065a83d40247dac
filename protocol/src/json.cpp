// A dump can have millions of lines, so the text between values is worked out once per shape.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include <orrery/protocol/json.hpp>

namespace orrery::protocol {
namespace {

// "points[1].x" has the parts "points", "[1]" and "x".
std::vector<std::string_view> split_path(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = path.find_first_of(".[", 1)) != std::string_view::npos;) {
    parts.push_back(path.substr(0, end));
    path.remove_prefix(end + (path[end] == '.' ? 1 : 0));
  }
  parts.push_back(path);
  return parts;
}

// Dotted names become nested objects, and indices become arrays.
std::vector<std::string> joints_of(std::span<const FieldSchema> fields) {
  const auto is_index = [](std::string_view part) { return part.starts_with('['); };
  std::vector<std::string> joints(fields.size() + 1);
  std::vector<std::string_view> previous;
  const auto close_down_to = [&](std::size_t depth, std::string& joint) {
    for (; previous.size() > depth + 1; previous.pop_back()) {
      joint += is_index(previous.back()) ? ']' : '}';
    }
  };
  for (std::size_t field = 0; field < fields.size(); field = end_of_value(fields, field)) {
    const std::vector<std::string_view> path = split_path(fields[field].name);
    std::size_t depth = 0;
    while (depth + 1 < std::min(path.size(), previous.size()) && path[depth] == previous[depth]) {
      ++depth;
    }
    std::string& joint = joints[field];
    close_down_to(depth, joint);
    joint += field == 0 ? "" : ", ";
    for (std::size_t part = depth; part < path.size(); ++part) {
      const bool element = part != 0 && is_index(path[part]);
      if (part != depth) {
        joint += element ? '[' : '{';
      }
      joint += element ? "" : json_string(path[part]) + ": ";
    }
    previous = path;
  }
  close_down_to(0, joints.back());
  return joints;
}

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits{};
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

void append_float(std::string& out, Word word, const FieldSchema& field) {
  const double number = to_number(word, field);
  if (std::isnan(number)) {
    out += R"("nan")";
  } else if (std::isinf(number)) {
    out += number > 0 ? R"("inf")" : R"("-inf")";
  } else if (field.kind == ValueKind::float32 && field.step == 0) {
    append_number(out, static_cast<float>(number));
  } else {
    append_number(out, number);
  }
}

void append_value(std::string& out, Word word, const FieldSchema& field) {
  const auto unsigned_word = static_cast<std::uint64_t>(word);
  if (const std::string_view name = field.name_of(word); !name.empty()) {
    out += json_string(name);
  } else if (field.kind == ValueKind::boolean) {
    out += word != 0 ? "true" : "false";
  } else if (field.kind == ValueKind::entity) {
    out += word != 0 ? '"' + std::to_string(unsigned_word) + '"' : "null";
  } else if (field.kind == ValueKind::float32 || field.kind == ValueKind::float64) {
    append_float(out, word, field);
  } else if (field.kind == ValueKind::unsigned_integer) {
    append_number(out, unsigned_word);
  } else {
    append_number(out, word);
  }
}

}  // namespace

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

JsonShape::JsonShape(std::span<const FieldSchema> fields)
    : fields_(fields), joints_(joints_of(fields)) {}

void JsonShape::append(std::span<const Word> words, std::string& out) const {
  out += '{';
  for (std::size_t field = 0, end = 0; field < fields_.size(); field = end) {
    end = end_of_value(fields_, field);
    out += joints_[field];
    if (fields_[field].kind == ValueKind::text) {
      out += json_string(to_text(words.subspan(field, end - field)));
    } else {
      append_value(out, words[field], fields_[field]);
    }
  }
  out += joints_.back();
  out += '}';
}

}  // namespace orrery::protocol
