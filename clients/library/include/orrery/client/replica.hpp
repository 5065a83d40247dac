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

/// They are called once a snapshot is applied, for what differs from before it. So an entity that
/// crosses into another cell has only changed. Any may be left empty, and none may throw.
struct EntityCallbacks {
  std::function<void(EntityView)> entered{};
  /// The component was added, removed, switched or given another value.
  std::function<void(EntityView, std::size_t component)> changed{};
  /// It is out of view or hidden.
  std::function<void(std::uint64_t id)> left{};
  std::function<void(std::uint64_t id)> destroyed{};
};

class Replica {
 public:
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  /// Components and fields keep their numbers if the server comes back with others. New ones go at
  /// the end, and those that it has lost stay, although no entity has them.
  [[nodiscard]] const protocol::Schema& schema() const;
  /// That of the last snapshot. Parts of a view that are slow, or short of bandwidth, are older.
  [[nodiscard]] std::uint64_t tick() const;
  /// True if everything in view is there, and stands at `tick`.
  [[nodiscard]] bool complete() const;
  [[nodiscard]] std::size_t size() const;
  /// It changes when the replica starts to show another world, whose ids and ticks are its own.
  [[nodiscard]] std::uint64_t world_serial() const;

  /// In no particular order.
  void each(const std::function<void(EntityView)>& visit) const;
  [[nodiscard]] std::optional<EntityView> find(std::uint64_t id) const;

  /// Writes it as JSON Lines, in the shape of `orrery-server simulate --dump`.
  void dump(const std::string& path) const;

  /// For Interpolation. Null until a datagram has come.
  [[nodiscard]] std::shared_ptr<const detail::DatagramPoses> poses_from_datagrams() const;

 private:
  friend class WritableReplica;
  struct State;

  explicit Replica(std::unique_ptr<State> state);
  ~Replica();

  std::unique_ptr<State> state_;
};

}  // namespace orrery::client
