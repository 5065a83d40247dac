// One entity of a replica, read through the schema that the server sent. Look components and fields
// up by name, or number them once with protocol::find_component and protocol::find_field.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::client {

namespace detail {
class Records;
struct Stream;

/// Where a stream has an entity, or nowhere.
struct Record {
  const Stream* stream = nullptr;
  std::uint32_t slot = 0;

  bool operator==(const Record&) const = default;
};
}  // namespace detail

/// It is valid until the next snapshot is applied.
class EntityView {
 public:
  using Field = std::optional<protocol::FieldIndex>;

  EntityView(const detail::Records& records, detail::Record main)
      : records_(&records), main_(main) {}

  [[nodiscard]] std::uint64_t id() const;
  /// The latest tick at which the entity is known to have been as it is here.
  [[nodiscard]] std::uint64_t tick() const;

  /// True also if the component is switched off.
  [[nodiscard]] bool has(std::size_t component) const;
  [[nodiscard]] bool has(std::string_view component) const;
  [[nodiscard]] bool enabled(std::size_t component) const;

  /// The exact values: one per field, for each element if it is a buffer. None if it is absent. A
  /// field that the server no longer has is 0.
  [[nodiscard]] std::span<const protocol::Word> words(std::size_t component) const;
  /// A buffer's length. For another component, 1 if the entity has it.
  [[nodiscard]] std::size_t elements(std::size_t component) const;

  // These give nothing if the server has no such field, or the entity lacks it.
  [[nodiscard]] std::optional<double> number(Field field, std::size_t element = 0) const;
  [[nodiscard]] std::optional<double> number(std::string_view component,
                                             std::string_view field) const;
  /// For integers, and for the id in a reference. A replica need not have the entity that it names.
  [[nodiscard]] std::optional<protocol::Word> word(Field field, std::size_t element = 0) const;
  [[nodiscard]] std::optional<std::string> text(Field field, std::size_t element = 0) const;

 private:
  /// Of one value: a word, or those of a text.
  [[nodiscard]] std::span<const protocol::Word> words_of(Field field, std::size_t element) const;

  const detail::Records* records_;
  detail::Record main_;
};

}  // namespace orrery::client
