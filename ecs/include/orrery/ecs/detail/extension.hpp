// What Orrery's other layers keep beside a world: caches, read-only data, and what is on its way
// out. None of it is the world's state, so it is neither hashed nor saved.
#pragma once

namespace orrery {
class World;
}

namespace orrery::detail {

/// A derived class is constructed from its World, the first time that it is asked for.
class Extension {
 public:
  Extension() = default;
  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;
  virtual ~Extension() = default;

  /// Gives a clone whatever it could not rebuild for itself.
  virtual void copy_into(World& /*clone*/) const {}
};

/// Its address stands for the type.
template <class T>
inline constexpr char key_of = 0;

/// Reads and restores the private state of a world.
struct WorldImage;

}  // namespace orrery::detail
