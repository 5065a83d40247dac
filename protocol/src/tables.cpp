#include "tables.hpp"

#include <cmath>

namespace orrery::protocol {
namespace {

auto put_enumerator(Builder& builder, const Enumerator& enumerator) {
  return wire::CreateEnumerator(builder, put_name(builder, enumerator.name), enumerator.value);
}

Enumerator get_enumerator(const wire::Enumerator& table) {
  return {get_text(table.name()), table.value()};
}

}  // namespace

flatbuffers::Offset<flatbuffers::String> put_text(Builder& builder, std::string_view text) {
  std::size_t size = std::min(text.size(), max_text_bytes);
  const auto continues_a_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (size > 0 && size < text.size() && continues_a_letter(text[size])) {
    --size;
  }
  return builder.CreateString(text.substr(0, size));
}

flatbuffers::Offset<flatbuffers::String> put_name(Builder& builder, const std::string& name) {
  check_limit(name.size(), max_text_bytes, "bytes in the name " + name);
  return builder.CreateString(name);
}

std::string get_text(const flatbuffers::String* text, std::size_t limit) {
  if (text == nullptr) {
    return {};
  }
  check_limit(text->size(), limit, "bytes in a string");
  return text->str();
}

flatbuffers::Offset<wire::FieldSchema> put_field(Builder& builder, const FieldSchema& field) {
  const auto enumerators = put_all(builder, field.enumerators, max_enumerators,
                                   "enumerators of " + field.name, put_enumerator);
  return wire::CreateFieldSchema(builder, put_name(builder, field.name),
                                 static_cast<wire::ValueKind>(field.kind), field.step, enumerators);
}

FieldSchema get_field(const wire::FieldSchema& table) {
  if (!std::isfinite(table.step()) || table.step() < 0) {
    throw ProtocolError("a field's step is negative or not finite");
  }
  return {get_text(table.name()), static_cast<ValueKind>(table.kind()), table.step(),
          get_all(table.enumerators(), max_enumerators, "enumerators", get_enumerator)};
}

}  // namespace orrery::protocol
