#include <algorithm>
#include <array>
#include <charconv>
#include <ostream>

#include <orrery/ecs/detail/leaves.hpp>
#include <orrery/ecs/text.hpp>

namespace orrery::detail {
namespace {

std::string_view text_at(const FieldType& type, const std::byte* bytes) {
  const std::string_view all(reinterpret_cast<const char*>(bytes), type.size);
  return all.substr(0, all.find('\0'));
}

template <class T>
void append_scalar(const FieldType& type, T value, std::string& out) {
  if constexpr (std::is_same_v<T, Entity>) {
    value ? append_scalar(type, value.id(), out) : void(out += "none");
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else {
    if constexpr (std::is_integral_v<T>) {
      const auto named =
          std::ranges::find(type.enumerators, static_cast<std::int64_t>(value), &Enumerator::value);
      if (named != type.enumerators.end()) {
        out += named->name;
        return;
      }
    }
    std::array<char, 32> digits{};
    out.append(digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr);
  }
}

void append_value(const FieldType& type, const std::byte* bytes, std::string& out) {
  if (type.kind == FieldKind::structure) {
    out += '{';
    for (const Field& field : type.fields) {
      out.append(&field == type.fields.data() ? "" : ", ").append(field.name).append(": ");
      append_value(*field.type, bytes + field.offset, out);
    }
    out += '}';
  } else if (type.kind == FieldKind::array) {
    out += '[';
    for (std::size_t offset = 0; offset < type.size; offset += type.element->size) {
      append_value(*type.element, bytes + offset, out.append(offset == 0 ? "" : ", "));
    }
    out += ']';
  } else if (type.kind == FieldKind::text) {
    out.append(1, '"').append(text_at(type, bytes)).append(1, '"');
  } else {
    visit_kind(type.kind, [&]<class T>(T /*zero*/) { append_scalar(type, load<T>(bytes), out); });
  }
}

}  // namespace

void print_value(std::ostream& out, std::string_view name, const FieldType& type,
                 const void* value) {
  std::string text(name);
  append_value(type, static_cast<const std::byte*>(value), text);
  out << text;
}

void Printable::append_to(std::string& out) const {
  const auto* bytes = static_cast<const std::byte*>(value_);
  out += text_;
  if (type_ != nullptr && type_->kind == FieldKind::text) {
    out += text_at(*type_, bytes);
  } else if (type_ != nullptr) {
    append_value(*type_, bytes, out);
  }
}

}  // namespace orrery::detail
