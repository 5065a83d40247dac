#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <orrery/protocol/play.hpp>
#include <orrery/protocol/quantise.hpp>

namespace orrery::protocol {
namespace {

const Scalar* find_scalar(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
  return found != fields.end() ? &found->second : nullptr;
}

std::optional<double> number_in(const Scalar& scalar) {
  return std::visit(
      []<class T>(const T& value) -> std::optional<double> {
        if constexpr (std::is_arithmetic_v<T>) {
          return static_cast<double>(value);
        }
        return std::nullopt;
      },
      scalar);
}

std::optional<Word> whole_number_in(const Scalar& scalar, bool is_unsigned) {
  if (const auto* value = std::get_if<std::int64_t>(&scalar)) {
    return *value >= 0 || !is_unsigned ? std::optional(*value) : std::nullopt;
  }
  if (const auto* value = std::get_if<std::uint64_t>(&scalar)) {
    const auto word = static_cast<Word>(*value);
    return word >= 0 || is_unsigned ? std::optional(word) : std::nullopt;
  }
  const std::optional<double> number = number_in(scalar);
  if (number && std::trunc(*number) == *number && std::abs(*number) <= 0x1p53) {
    return whole_number_in(static_cast<std::int64_t>(*number), is_unsigned);
  }
  return std::nullopt;
}

std::optional<Word> word_in(const Scalar& scalar, const FieldSchema& field) {
  if (const auto* name = std::get_if<std::string>(&scalar)) {
    const auto found = std::ranges::find(field.enumerators, *name, &Enumerator::name);
    return found != field.enumerators.end() ? std::optional(found->value) : std::nullopt;
  }
  if (field.kind == ValueKind::float32 || field.kind == ValueKind::float64) {
    return quantise(number_in(scalar).value_or(0), field);
  }
  const std::optional<Word> whole = whole_number_in(
      scalar, field.kind == ValueKind::unsigned_integer || field.kind == ValueKind::entity);
  return field.kind != ValueKind::boolean || whole == 0 || whole == 1 ? whole : std::nullopt;
}

bool set_words(const Scalar& scalar, const FieldSchema& field, std::span<Word> words) {
  if (field.kind != ValueKind::text) {
    const std::optional<Word> word = word_in(scalar, field);
    words.front() = word.value_or(0);
    return word.has_value();
  }
  const auto* text = std::get_if<std::string>(&scalar);
  if (text == nullptr || text->size() > words.size_bytes() || text->find('\0') < text->size()) {
    return false;
  }
  std::ranges::fill(words, 0);
  for (std::size_t index = 0; index < text->size(); ++index) {
    const std::uint64_t byte = static_cast<std::uint8_t>((*text)[index]);
    words[index / sizeof(Word)] |= static_cast<Word>(byte << (8 * (index % sizeof(Word))));
  }
  return true;
}

Scalar scalar_of(std::span<const Word> words, const FieldSchema& field) {
  if (const std::string_view name = field.name_of(words.front()); !name.empty()) {
    return std::string(name);
  }
  switch (field.kind) {
    case ValueKind::text:
      return to_text(words);
    case ValueKind::boolean:
      return words.front() != 0;
    case ValueKind::float32:
    case ValueKind::float64:
      return to_number(words.front(), field);
    case ValueKind::unsigned_integer:
    case ValueKind::entity:
      return static_cast<std::uint64_t>(words.front());
    default:
      return words.front();
  }
}

std::string missing_struct(const std::string& name, Use use,
                           std::span<const StructSchema> structs) {
  if (use == Use::join) {
    return "this world takes no players";
  }
  std::string others;
  for (const StructSchema& other : structs) {
    others += other.use != use ? "" : (others.empty() ? "" : ", ") + other.name;
  }
  return "the server has no " + std::string(use == Use::input ? "input" : "command") + " named '" +
         name + (others.empty() ? "'" : "' (it has " + others + ")");
}

}  // namespace

std::optional<double> Struct::number(std::string_view field) const {
  const Scalar* scalar = find_scalar(fields, field);
  return scalar != nullptr ? number_in(*scalar) : std::nullopt;
}

std::optional<std::uint64_t> Struct::id(std::string_view field) const {
  const Scalar* scalar = find_scalar(fields, field);
  const auto* id = std::get_if<std::uint64_t>(scalar);
  return id != nullptr ? std::optional(*id) : std::nullopt;
}

std::optional<std::string> Struct::text(std::string_view field) const {
  const auto* text = std::get_if<std::string>(find_scalar(fields, field));
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

std::optional<std::uint16_t> find_struct(std::span<const StructSchema> structs, Use use,
                                         std::string_view name) {
  const auto found = std::ranges::find_if(structs, [&](const StructSchema& schema) {
    return schema.use == use && (name.empty() || schema.name == name);
  });
  if (found == structs.end()) {
    return std::nullopt;
  }
  return static_cast<std::uint16_t>(found - structs.begin());
}

Value to_value(const Struct& named, Use use, std::span<const StructSchema> structs) {
  const std::optional<std::uint16_t> type = find_struct(structs, use, named.name);
  if (!type || (named.name.empty() && use != Use::join && use != Use::claims)) {
    throw std::invalid_argument(missing_struct(named.name, use, structs));
  }
  const StructSchema& schema = structs[*type];
  Value value{*type, schema.defaults, named.data};
  for (const auto& [name, scalar] : named.fields) {
    const auto field = std::ranges::find(schema.fields, name, &FieldSchema::name);
    if (field == schema.fields.end()) {
      throw std::invalid_argument(schema.name + " has no field named '" + name + "'");
    }
    const auto first = static_cast<std::size_t>(field - schema.fields.begin());
    const std::size_t count = end_of_value(schema.fields, first) - first;
    if (!set_words(scalar, *field, std::span(value.words).subspan(first, count))) {
      throw std::invalid_argument(schema.name + "." + name + " cannot hold that value");
    }
  }
  return value;
}

std::optional<Struct> to_struct(const Value& value, std::span<const StructSchema> structs) {
  if (value.type >= structs.size() || value.words.size() != structs[value.type].fields.size()) {
    return std::nullopt;
  }
  const StructSchema& schema = structs[value.type];
  Struct named{schema.name, {}, value.data};
  for (std::size_t first = 0, end = 0; first < schema.fields.size(); first = end) {
    end = end_of_value(schema.fields, first);
    named.fields.emplace_back(
        schema.fields[first].name,
        scalar_of(std::span(value.words).subspan(first, end - first), schema.fields[first]));
  }
  return named;
}

}  // namespace orrery::protocol
