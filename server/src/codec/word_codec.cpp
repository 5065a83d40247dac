#include "codec/word_codec.hpp"

#include <algorithm>
#include <array>

#include <orrery/protocol/quantise.hpp>

namespace orrery::server {
namespace {

using protocol::ValueKind;
using protocol::Word;

template <class T>
ValueKind kind_of(T /*zero*/) {
  if constexpr (std::is_same_v<T, Entity>) {
    return ValueKind::entity;
  } else if constexpr (std::is_same_v<T, bool>) {
    return ValueKind::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, float> ? ValueKind::float32 : ValueKind::float64;
  } else {
    return std::is_signed_v<T> ? ValueKind::signed_integer : ValueKind::unsigned_integer;
  }
}

protocol::FieldSchema describe(const detail::Leaf& leaf, bool quantised) {
  if (leaf.type->kind == FieldKind::text) {
    return {leaf.path, ValueKind::text};
  }
  protocol::FieldSchema field{
      leaf.path, detail::visit_kind(leaf.type->kind, [](auto zero) { return kind_of(zero); })};
  if (quantised && (field.kind == ValueKind::float32 || field.kind == ValueKind::float64)) {
    field.step = leaf.step;
  }
  for (const Enumerator& enumerator : leaf.type->enumerators) {
    field.enumerators.push_back({std::string(enumerator.name), enumerator.value});
  }
  return field;
}

std::size_t words_in(const detail::Leaf& leaf) {
  return leaf.type->kind == FieldKind::text ? (leaf.type->size + sizeof(Word) - 1) / sizeof(Word)
                                            : 1;
}

Word text_word(const std::byte* text, std::size_t size, std::size_t index) {
  std::uint64_t word = 0;
  for (std::size_t byte = index * sizeof word; byte < std::min(size, (index + 1) * sizeof word);
       ++byte) {
    word |= std::to_integer<std::uint64_t>(text[byte]) << (8 * (byte % sizeof word));
  }
  return static_cast<Word>(word);
}

template <class T>
auto word_reader([[maybe_unused]] const protocol::FieldSchema& field) {
  if constexpr (std::is_same_v<T, Entity>) {
    return
        [](const std::byte* bytes) { return static_cast<Word>(detail::load<Entity>(bytes).id()); };
  } else if constexpr (std::is_floating_point_v<T>) {
    return [&field, steps_per_unit = field.step > 0 ? 1 / field.step : 0](const std::byte* bytes) {
      return steps_per_unit > 0
                 ? protocol::count_steps(detail::load<T>(bytes), steps_per_unit, field)
                 : protocol::quantise(detail::load<T>(bytes), field);
    };
  } else {
    return [](const std::byte* bytes) { return static_cast<Word>(detail::load<T>(bytes)); };
  }
}

// A position, a rotation or the like: floats that lie side by side, and have one step.
bool is_stepped_vector(std::span<const detail::Leaf> leaves,
                       std::span<const protocol::FieldSchema> fields) {
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    if (fields[index].kind != ValueKind::float32 || fields[index].step != fields[0].step ||
        leaves[index].offset != index * sizeof(float)) {
      return false;
    }
  }
  return !fields.empty() && fields[0].step > 0;
}

// What `count_steps` gives, with one test for the whole value.
template <std::size_t Width>
void encode_vectors(const protocol::FieldSchema& field, std::span<const std::byte* const> values,
                    Word* out) {
  const double steps_per_unit = 1 / field.step;
  for (const std::byte* value : values) {
    std::array<double, Width> steps{};
    double total = 0;
    for (std::size_t index = 0; index < Width; ++index) {
      steps[index] = detail::load<float>(value + (index * sizeof(float))) * steps_per_unit;
      total += std::abs(steps[index]);
    }
    for (std::size_t index = 0; index < Width; ++index) {
      *out++ = total < 0x1p62
                   ? static_cast<Word>(steps[index] + std::copysign(0.5, steps[index]))
                   : protocol::count_steps(detail::load<float>(value + (index * sizeof(float))),
                                           steps_per_unit, field);
    }
  }
}

}  // namespace

std::vector<protocol::FieldSchema> fields_of(std::span<const detail::Leaf> leaves, bool quantised) {
  std::vector<protocol::FieldSchema> fields;
  for (const detail::Leaf& leaf : leaves) {
    fields.insert(fields.end(), words_in(leaf), describe(leaf, quantised));
  }
  return fields;
}

void encode_words(std::span<const detail::Leaf> leaves,
                  std::span<const protocol::FieldSchema> fields,
                  std::span<const std::byte* const> values, std::span<Word> out) {
  if ((fields.size() == 3 || fields.size() == 4) && is_stepped_vector(leaves, fields)) {
    (fields.size() == 3 ? encode_vectors<3> : encode_vectors<4>)(fields[0], values, out.data());
    return;
  }
  std::size_t field = 0;
  // A field at a time, so that its type is looked at once for all the values.
  const auto fill = [&](std::size_t offset, auto to_word) {
    const std::size_t width = fields.size();
    Word* column = out.data();
    for (std::size_t place = field++; const std::byte* value : values) {
      column[place] = to_word(value + offset);
      place += width;
    }
  };
  for (const detail::Leaf& leaf : leaves) {
    if (leaf.type->kind != FieldKind::text) {
      detail::visit_kind(leaf.type->kind, [&]<class T>(T /*zero*/) {
        fill(leaf.offset, word_reader<T>(fields[field]));
      });
      continue;
    }
    for (std::size_t index = 0; index < words_in(leaf); ++index) {
      fill(leaf.offset,
           [&](const std::byte* text) { return text_word(text, leaf.type->size, index); });
    }
  }
}

}  // namespace orrery::server
