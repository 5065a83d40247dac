// A world's resources and caches, with their types erased. Only the thread that ticks the world
// changes the list, and never while systems run side by side.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>

namespace orrery {
class ByteReader;
class ByteWriter;
class World;
}  // namespace orrery

namespace orrery::detail {

struct ResourceType {
  std::shared_ptr<void> (*make)(World&);
  // A cache has none of the rest.
  std::string_view name{};
  unsigned version = 0;
  void (*save)(const void*, ByteWriter&) = nullptr;
  void (*load)(void*, ByteReader&, unsigned version) = nullptr;

  [[nodiscard]] bool is_cache() const { return save == nullptr; }
};

class Resources {
 public:
  /// It stays where it is for as long as the world does.
  struct Slot {
    const ResourceType* type;
    /// Null only for a cache that has not been built yet.
    std::shared_ptr<void> value{};
  };

  explicit Resources(World& world) : world_(&world) {}
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  ~Resources() = default;

  /// Makes a resource if it is new. A cache waits for `get` or `build_caches`, so that it sees the
  /// world with its entities.
  Slot& declare(const ResourceType& type);
  void* get(const ResourceType& type);
  /// Throws Error unless it has been made.
  [[nodiscard]] const Slot& existing(const ResourceType& type) const;
  void build_caches();
  void forget_caches();
  /// From now on a new resource is an error, because a restart could not know of it.
  void seal() { sealed_ = true; }

  [[nodiscard]] const std::deque<Slot>& slots() const { return slots_; }
  /// Null if no resource has the name.
  [[nodiscard]] const ResourceType* find(std::string_view name) const;

  // These throw Error, with the resource's name, if its own code throws.
  static std::string save(const Slot& slot);
  /// Gives the resource, which is new or has been reset, a saved state.
  void load(const ResourceType& type, std::string_view bytes, unsigned version);
  /// Makes each resource anew, and forgets each cache.
  void reset();

 private:
  void make(Slot& slot);

  World* world_;
  std::deque<Slot> slots_;
  bool sealed_ = false;
};

}  // namespace orrery::detail
