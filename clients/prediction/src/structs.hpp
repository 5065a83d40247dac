// The predicted file's inputs and events, as the server numbers them and as words on the wire.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "predicted_world.hpp"

namespace orrery::prediction {

using Words = std::vector<std::int64_t>;

struct Event {
  std::uint64_t tick = 0;
  std::size_t type = 0;
  Words words{};
  /// The positions of the words that are entities.
  std::vector<std::size_t> references{};
};

class Structs {
 public:
  /// Throws Error unless the server has each of them, declared alike.
  Structs(const detail::PredictionOffer& offer, const Module& module,
          std::span<const ComponentType* const> events);

  [[nodiscard]] const std::vector<TypedValue>& default_inputs() const { return default_inputs_; }
  /// What the server makes of these values, or nothing if it ignores them.
  [[nodiscard]] std::optional<std::vector<TypedValue>> inputs_from(
      std::span<const std::int64_t> values) const;

  [[nodiscard]] Event event_from(std::uint64_t tick, const TypedValue& value) const;
  /// Nothing unless a predicted system sends its type.
  [[nodiscard]] std::optional<Event> event_from(std::uint64_t tick,
                                                std::span<const std::int64_t> value) const;

 private:
  struct Struct {
    std::size_t words = 0;
    /// Null if no predicted system has it.
    const ComponentType* type = nullptr;
    bool is_input = false;
    std::vector<detail::Leaf> leaves{};
    std::vector<std::size_t> references{};
  };

  void match(const detail::PredictionOffer& offer, const ComponentType& type, bool is_input);

  std::vector<Struct> structs_;
  std::vector<TypedValue> default_inputs_;
};

}  // namespace orrery::prediction
