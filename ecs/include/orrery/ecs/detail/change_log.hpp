// The log of structural changes and single-entity writes. Caches of the world (the spatial index,
// replication's copy) update from it, so their cost follows what changed and not the world's size.
// With no reader it records nothing, and a reader that falls too far behind is told to start over.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

enum class ChangeKind : std::uint8_t { created, destroyed, added, removed, written };

struct Change {
  Entity entity;
  ChangeKind kind = ChangeKind::created;
  /// `no_component` for a creation or a destruction.
  ComponentId component = no_component;

  bool operator==(const Change&) const = default;
};

class ChangeLog {
 public:
  static constexpr std::size_t max_unread = std::size_t{1} << 21;

  /// It must not outlive its log. Readers may take side by side while the world is not changing.
  class Reader {
   public:
    explicit Reader(ChangeLog& log);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    /// The changes since the last call, valid until the next change. Nothing on the first call, or
    /// if changes were dropped: the caller must then look at the whole world.
    std::optional<std::span<const Change>> take();

   private:
    friend ChangeLog;
    ChangeLog* log_;
    /// The position in the log of the first unread change.
    std::optional<std::size_t> next_;
  };

  void record(Change change) {
    if (readers_.empty()) {
      return;
    }
    if (entries_.size() == entries_.capacity()) {
      make_room();
    }
    entries_.push_back(change);
  }
  void record(std::span<const Entity> entities, ChangeKind kind, ComponentId component);

 private:
  void make_room();

  FlatTable<Change> entries_;
  std::vector<Reader*> readers_;
};

}  // namespace orrery::detail
