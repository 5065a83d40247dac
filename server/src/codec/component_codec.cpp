#include "codec/component_codec.hpp"

#include <algorithm>

#include "codec/word_codec.hpp"

namespace orrery::server {
namespace {

using protocol::Word;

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
    schema_.push_back(
        {std::string(type.name), fields_of(leaves_.back(), scope == Scope::replicated), type.buffer,
         type.enableable, type.singleton,
         id == detail::built_in::rotation && scope == Scope::replicated, part_of(type)});
  }
}

std::span<const Word> ComponentCodec::encode(std::size_t component,
                                             std::span<const std::byte* const> values,
                                             std::vector<Word>& out) const {
  const std::span<const protocol::FieldSchema> fields = schema_[component].fields;
  out.resize(std::max(out.size(), values.size() * fields.size()));
  encode_words(leaves_[component], fields, values, out);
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
