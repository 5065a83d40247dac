#include <cerrno>
#include <system_error>
#include <utility>

#include <orrery/protocol/dump.hpp>

namespace orrery::protocol {

DumpWriter::DumpWriter(std::string path, Schema schema)
    : path_(std::move(path)), schema_(std::move(schema)), file_(path_, std::ios::binary) {
  check();
  for (const ComponentSchema& component : schema_) {
    names_.push_back(json_string(component.name));
    shapes_.emplace_back(component.fields);
  }
}

void DumpWriter::tick(std::uint64_t tick) { line_ = R"({"tick": )" + std::to_string(tick); }

void DumpWriter::entity(std::uint64_t id) {
  flush_line();
  line_ += R"({"id": ")";
  line_ += std::to_string(id);
  line_ += '"';
}

void DumpWriter::component(std::size_t component, std::span<const Word> words, bool enabled) {
  line_ += ", " + names_[component] + ": ";
  if (!enabled) {
    disabled_ += (disabled_.empty() ? "" : ", ") + names_[component];
  }
  if (!schema_[component].buffer) {
    shapes_[component].append(words, line_);
    return;
  }
  const std::size_t width = schema_[component].fields.size();
  line_ += '[';
  for (std::size_t first = 0; width != 0 && first + width <= words.size(); first += width) {
    line_ += first == 0 ? "" : ", ";
    shapes_[component].append(words.subspan(first, width), line_);
  }
  line_ += ']';
}

void DumpWriter::close() {
  flush_line();
  file_.close();
  check();
}

void DumpWriter::flush_line() {
  if (!disabled_.empty()) {
    line_ += R"(, "disabled": [)" + std::exchange(disabled_, {}) + ']';
  }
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
