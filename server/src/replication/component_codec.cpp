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

}  // namespace

ComponentCodec::ComponentCodec(const detail::Registry& registry, Scope scope) {
  const auto types = registry.types();
  for (const ComponentType* type : types) {
    if (scope == Scope::exact || type->replicated) {
      ids_.push_back(registry.find(*type));
    }
  }
  std::ranges::sort(ids_, {}, [&](detail::ComponentId id) { return types[id]->name; });
  for (const detail::ComponentId id : ids_) {
    leaves_.push_back(registry.leaves(id));
    schema_.push_back({std::string(types[id]->name), {}});
    for (const Leaf& leaf : leaves_.back()) {
      schema_.back().fields.push_back(describe(leaf, scope == Scope::replicated));
    }
    words_.resize(std::max(words_.size(), leaves_.back().size()));
  }
}

std::span<const Word> ComponentCodec::words(std::size_t component, const std::byte* value) {
  const std::span<const Leaf> leaves = leaves_[component];
  for (std::size_t field = 0; field < leaves.size(); ++field) {
    words_[field] = visit_kind(leaves[field].type->kind, [&]<class T>(T /*zero*/) {
      const T own = load<T>(value + leaves[field].offset);
      if constexpr (std::is_same_v<T, Entity>) {
        return static_cast<Word>(own.id());
      } else if constexpr (std::is_floating_point_v<T>) {
        return protocol::quantise(own, schema_[component].fields[field]);
      } else {
        return static_cast<Word>(own);
      }
    });
  }
  return std::span(words_).first(leaves.size());
}

}  // namespace orrery::server
