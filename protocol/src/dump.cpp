// A dump can have millions of lines, so the text between values is worked out once per component.
#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

#include <nlohmann/json.hpp>

#include <orrery/protocol/dump.hpp>

namespace orrery::protocol {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string_view> split_path(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t dot = 0; (dot = path.find('.')) != std::string_view::npos;) {
    parts.push_back(path.substr(0, dot));
    path.remove_prefix(dot + 1);
  }
  parts.push_back(path);
  return parts;
}

// Dotted names become nested objects.
std::vector<std::string> joints_of(const ComponentSchema& component) {
  std::vector<std::string> joints;
  std::string joint = ", " + json_string(component.name) + ": {";
  std::vector<std::string_view> open;
  for (const FieldSchema& field : component.fields) {
    std::vector<std::string_view> path = split_path(field.name);
    const std::string_view leaf = path.back();
    path.pop_back();
    const auto [closing, opening] = std::ranges::mismatch(open, path);
    joint.append(static_cast<std::size_t>(open.end() - closing), '}');
    joint += joints.empty() ? "" : ", ";
    std::for_each(opening, path.end(), [&](auto name) { joint += json_string(name) + ": {"; });
    joints.push_back(std::exchange(joint, {}) + json_string(leaf) + ": ");
    open = std::move(path);
  }
  joints.push_back(joint + std::string(open.size() + 1, '}'));
  return joints;
}

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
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

DumpWriter::DumpWriter(std::string path, Schema schema)
    : path_(std::move(path)), schema_(std::move(schema)), file_(path_, std::ios::binary) {
  check();
  for (const ComponentSchema& component : schema_) {
    joints_.push_back(joints_of(component));
  }
}

void DumpWriter::tick(std::uint64_t tick) { line_ = R"({"tick": )" + std::to_string(tick); }

void DumpWriter::entity(std::uint64_t id) {
  flush_line();
  line_ += R"({"id": ")";
  append_number(line_, id);
  line_ += '"';
}

void DumpWriter::component(std::size_t component, std::span<const Word> words) {
  const std::vector<std::string>& joints = joints_[component];
  for (std::size_t field = 0; field < words.size(); ++field) {
    line_ += joints[field];
    append_value(line_, words[field], schema_[component].fields[field]);
  }
  line_ += joints.back();
}

void DumpWriter::close() {
  flush_line();
  file_.close();
  check();
}

void DumpWriter::flush_line() {
  file_ << line_ << "}\n";
  line_.clear();
  check();
}

void DumpWriter::check() const {
  if (file_.fail()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }
}

}  // namespace orrery::protocol
