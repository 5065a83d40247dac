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
    schema_.push_back({std::string(type.name), {}, type.buffer, type.enableable, type.singleton});
    auto& fields = schema_.back().fields;
    for (const Leaf& leaf : leaves_.back()) {
      fields.insert(fields.end(), words_in(leaf), describe(leaf, scope == Scope::replicated));
    }
  }
}

std::span<const Word> ComponentCodec::words(std::size_t component, const std::byte* value,
                                            std::size_t count) {
  const std::span<const protocol::FieldSchema> fields = schema_[component].fields;
  words_.resize(count * fields.size());
  Word* out = words_.data();
  for (std::size_t element = 0; element < count; ++element, value += sizes_[component]) {
    const protocol::FieldSchema* field = fields.data();
    for (const Leaf& leaf : leaves_[component]) {
      if (leaf.type->kind == FieldKind::text) {
        for (std::size_t index = 0; index < words_in(leaf); ++index, ++field) {
          *out++ = text_word(value + leaf.offset, leaf.type->size, index);
        }
        continue;
      }
      *out++ = visit_kind(leaf.type->kind, [&]<class T>(T /*zero*/) {
        const T own = load<T>(value + leaf.offset);
        if constexpr (std::is_same_v<T, Entity>) {
          return static_cast<Word>(own.id());
        } else if constexpr (std::is_floating_point_v<T>) {
          return protocol::quantise(own, *field);
        } else {
          return static_cast<Word>(own);
        }
      });
      ++field;
    }
  }
  return words_;
}

}  // namespace orrery::server
