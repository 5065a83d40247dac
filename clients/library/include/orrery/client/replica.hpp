// A client's copy of what it sees of the world. It works with any simulation, through the schema
// that the server sent. A snapshot is applied whole, so between calls it is never half way.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <orrery/client/entity_view.hpp>

namespace orrery::client {

namespace detail {
class DatagramPoses;
}  // namespace detail

/// Functions that are called once a snapshot is applied, for what differs from before it. An entity
/// that crosses into another cell has therefore only changed. Any of them may be left empty, and
/// none may throw.
struct EntityCallbacks {
  /// Called for an entity that has come into view.
  std::function<void(EntityView)> entered{};
  /// Called for a component that was added, removed, switched or given another value.
  std::function<void(EntityView, std::size_t component)> changed{};
  /// Called for an entity that is now out of view or hidden.
  std::function<void(std::uint64_t id)> left{};
  /// Called for an entity that the server has destroyed.
  std::function<void(std::uint64_t id)> destroyed{};
};

/// A client's copy of the entities in its views. Get it from Client::replica.
class Replica {
 public:
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  /// Returns the components and their fields. They keep their numbers if the server comes back with
  /// others: new ones go at the end, and lost ones stay, although no entity has them.
  [[nodiscard]] const protocol::Schema& schema() const;
  /// Returns the tick of the last snapshot. Parts of a view that are slow, or short of bandwidth,
  /// are older.
  [[nodiscard]] std::uint64_t tick() const;
  /// Returns true if everything in view has arrived, and stands at `tick()`.
  [[nodiscard]] bool complete() const;
  /// Returns the number of entities.
  [[nodiscard]] std::size_t size() const;

  /// Calls `visit` for each entity, in no particular order.
  void each(const std::function<void(EntityView)>& visit) const;
  /// Returns the entity with this id, or nothing if it is not in view.
  [[nodiscard]] std::optional<EntityView> find(std::uint64_t id) const;

  /// Writes the replica to a file as JSON Lines, in the format of `orrery-server simulate --dump`.
  void dump(const std::string& path) const;

 private:
  friend class Interpolation;
  friend class WritableReplica;
  struct State;

  explicit Replica(std::unique_ptr<State> state);
  ~Replica();

  /// It changes when the replica starts to show another world, whose ids and ticks are its own.
  [[nodiscard]] std::uint64_t world_serial() const;
  /// It is null until a datagram has come.
  [[nodiscard]] std::shared_ptr<const detail::DatagramPoses> poses_from_datagrams() const;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::client
