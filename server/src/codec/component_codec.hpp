// Turns components into the protocol's schema and words, from their declarations alone.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/detail/registry.hpp>
#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::server {

/// Components are numbered in the order of their names. The registry must outlive it.
class ComponentCodec {
 public:
  enum class Scope : std::uint8_t {
    /// The replicated components, at their declared steps.
    replicated,
    /// Every component but those of chunks, with every bit.
    exact,
  };

  ComponentCodec(const detail::Registry& registry, Scope scope);

  [[nodiscard]] const protocol::Schema& schema() const { return schema_; }
  /// The world's id for each component of the schema.
  [[nodiscard]] std::span<const detail::ComponentId> ids() const { return ids_; }

  /// One word per field for each of the values, or a buffer's elements, in turn. They are in `out`.
  std::span<const protocol::Word> encode(std::size_t component,
                                         std::span<const std::byte* const> values,
                                         std::vector<protocol::Word>& out) const;

  /// The same for values that lie side by side. Valid until the next call.
  std::span<const protocol::Word> words(std::size_t component, const std::byte* value,
                                        std::size_t count = 1);

 private:
  protocol::Schema schema_;
  std::vector<detail::ComponentId> ids_;
  std::vector<std::span<const detail::Leaf>> leaves_;
  std::vector<std::size_t> sizes_;
  std::vector<const std::byte*> values_;
  std::vector<protocol::Word> words_;
};

}  // namespace orrery::server
