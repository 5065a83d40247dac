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

/// Reads one entity of a Replica. A view is valid until the next snapshot is applied.
class EntityView {
 public:
  /// A field's numbers, as protocol::find_field returns them. It is empty if the server lacks the
  /// field.
  using Field = std::optional<protocol::FieldIndex>;

  /// @private For Orrery's own use.
  EntityView(const detail::Records& records, detail::Record main)
      : records_(&records), main_(main) {}

  /// Returns the server's id for the entity, as commands and references use it.
  [[nodiscard]] std::uint64_t id() const;
  /// Returns the latest tick at which the entity is known to have been as it is here.
  [[nodiscard]] std::uint64_t tick() const;

  /// Returns true if the entity has the component with this number, even if that is switched off.
  [[nodiscard]] bool has(std::size_t component) const;
  /// Returns true if the entity has the component with this name, even if that is switched off.
  [[nodiscard]] bool has(std::string_view component) const;
  /// Returns true if the entity has the component, and it is switched on.
  [[nodiscard]] bool enabled(std::size_t component) const;

  /// Returns a component's exact values: one per field, for each element if it is a buffer. There
  /// are none if the component is absent. A field that the server no longer has is 0.
  [[nodiscard]] std::span<const protocol::Word> words(std::size_t component) const;
  /// Returns a buffer's length. For another component, it returns 1 if the entity has it, or else
  /// 0.
  [[nodiscard]] std::size_t elements(std::size_t component) const;

  /// Returns a field as a number, or nothing if the server or the entity lacks it.
  [[nodiscard]] std::optional<double> number(Field field, std::size_t element = 0) const;
  /// Looks a field up by name and returns it as a number, or nothing if the server or the entity
  /// lacks it.
  [[nodiscard]] std::optional<double> number(std::string_view component,
                                             std::string_view field) const;
  /// Returns an integer field, or the id in a reference, exactly. Returns nothing if the server or
  /// the entity lacks it. The replica need not have the entity that a reference names.
  [[nodiscard]] std::optional<protocol::Word> word(Field field, std::size_t element = 0) const;
  /// Returns a text field, or nothing if the field is not a text, or the server or the entity lacks
  /// it.
  [[nodiscard]] std::optional<std::string> text(Field field, std::size_t element = 0) const;

 private:
  /// Of one value: a word, or those of a text.
  [[nodiscard]] std::span<const protocol::Word> words_of(Field field, std::size_t element) const;

  const detail::Records* records_;
  detail::Record main_;
};

}  // namespace orrery::client
