#include "replication/component_codec.hpp"

#include <algorithm>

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

protocol::FieldSchema describe(const Leaf& leaf, bool quantised) {
  if (leaf.type->kind == FieldKind::text) {
    return {leaf.path, ValueKind::text};
  }
  protocol::FieldSchema field{leaf.path,
                              visit_kind(leaf.type->kind, [](auto zero) { return kind_of(zero); })};
  if (quantised && (field.kind == ValueKind::float32 || field.kind == ValueKind::float64)) {
    field.step = leaf.step;
  }
  for (const Enumerator& enumerator : leaf.type->enumerators) {
    field.enumerators.push_back({std::string(enumerator.name), enumerator.value});
  }
  return field;
}

std::size_t words_in(const Leaf& leaf) {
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
    return [](const std::byte* bytes) { return static_cast<Word>(load<Entity>(bytes).id()); };
  } else if constexpr (std::is_floating_point_v<T>) {
    return [&field, steps_per_unit = field.step > 0 ? 1 / field.step : 0](const std::byte* bytes) {
      return steps_per_unit > 0 ? protocol::count_steps(load<T>(bytes), steps_per_unit, field)
                                : protocol::quantise(load<T>(bytes), field);
    };
  } else {
    return [](const std::byte* bytes) { return static_cast<Word>(load<T>(bytes)); };
  }
}

protocol::Part part_of(const ComponentType& type) {
  if (type.to_owner) {
    return protocol::Part::owner;
  }
  return type.to_team ? protocol::Part::team : protocol::Part::main;
}

}  // namespace

ComponentCodec::ComponentCodec(const detail::Registry& registry, Scope scope) {
  const auto types = registry.types();
  for (const ComponentType* type : types) {
    if ((scope == Scope::exact && !type->per_chunk) || type->replicated) {
      ids_.push_back(registry.find(*type));
    }
  }
  std::ranges::sort(ids_, {}, [&](detail::ComponentId id) { return types[id]->name; });
  for (const detail::ComponentId id : ids_) {
    leaves_.push_back(registry.leaves(id));
    const ComponentType& type = *types[id];
    sizes_.push_back(type.size);
    schema_.push_back({std::string(type.name),
                       {},
                       type.buffer,
                       type.enableable,
                       type.singleton,
                       id == detail::built_in::rotation && scope == Scope::replicated,
                       part_of(type)});
    auto& fields = schema_.back().fields;
    for (const Leaf& leaf : leaves_.back()) {
      fields.insert(fields.end(), words_in(leaf), describe(leaf, scope == Scope::replicated));
    }
  }
}

std::span<const Word> ComponentCodec::encode(std::size_t component,
                                             std::span<const std::byte* const> values,
                                             std::vector<Word>& out) const {
  const std::span<const protocol::FieldSchema> fields = schema_[component].fields;
  out.resize(std::max(out.size(), values.size() * fields.size()));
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
  for (const Leaf& leaf : leaves_[component]) {
    if (leaf.type->kind != FieldKind::text) {
      visit_kind(leaf.type->kind,
                 [&]<class T>(T /*zero*/) { fill(leaf.offset, word_reader<T>(fields[field])); });
      continue;
    }
    for (std::size_t index = 0; index < words_in(leaf); ++index) {
      fill(leaf.offset,
           [&](const std::byte* text) { return text_word(text, leaf.type->size, index); });
    }
  }
  return std::span(out).first(values.size() * fields.size());
}

std::span<const Word> ComponentCodec::words(std::size_t component, const std::byte* value,
                                            std::size_t count) {
  values_.clear();
  for (std::size_t element = 0; element < count; ++element) {
    values_.push_back(value + (element * sizes_[component]));
  }
  return encode(component, values_, words_);
}

}  // namespace orrery::server
