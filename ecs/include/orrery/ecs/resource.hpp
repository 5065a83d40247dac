// State that does not fit in components, such as a library's. A world has one object of each type.
// A system or a handler takes `Resource<T>` or `Cache<T>` to write it, or either with `const T` to
// read it. Readers run side by side. A writer has the object to itself, and runs on one thread.
//
//   struct Market {
//     static constexpr std::string_view resource = "market";
//     static constexpr unsigned version = 1;
//     void save(ByteWriter& out) const { out.write(bids); }
//     void load(ByteReader& in, unsigned saved_version) { in.read(bids); }
//     std::map<int, Entity> bids;
//   };
//   void bid(Entity self, const Offer& offer, Resource<Market> market) { ... market->bids ... }
#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <type_traits>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/detail/resources.hpp>

namespace orrery {

namespace detail {

template <class T>
concept Saveable = requires(T& value, const T& constant, ByteWriter& out, ByteReader& in) {
  std::string_view(T::resource);
  unsigned{T::version};
  constant.save(out);
  value.load(in, 0U);
};

template <class T>
std::shared_ptr<void> make_resource([[maybe_unused]] World& world) {
  if constexpr (std::constructible_from<T, World&>) {
    return std::make_shared<T>(world);
  } else {
    return std::make_shared<T>();
  }
}

template <class T>
inline constexpr ResourceType cache_type{make_resource<T>};

template <class T>
constexpr ResourceType describe_resource() {
  static_assert(Saveable<T>,
                "a resource has a static `resource` and `version`, `save(ByteWriter&) const` and "
                "`load(ByteReader&, unsigned)`. What can be rebuilt from the world is a Cache");
  return {make_resource<T>, T::resource, T::version,
          [](const void* value, ByteWriter& out) { static_cast<const T*>(value)->save(out); },
          [](void* value, ByteReader& in, unsigned version) {
            static_cast<T*>(value)->load(in, version);
          }};
}

template <class T>
inline constexpr ResourceType resource_type = describe_resource<T>();

template <class T, const ResourceType& Type>
class ResourceHandle {
 public:
  /// @private For Orrery's own use.
  using Value = T;
  /// @private For Orrery's own use.
  static constexpr const ResourceType& type = Type;

  /// Gets the world's T in code that has the World.
  explicit ResourceHandle(World& world) : value_(static_cast<T*>(world.resources().get(Type))) {}
  /// Gets the world's T for reading, as in a condition for Module::Entry::when. Throws Error unless
  /// the world already has the T.
  explicit ResourceHandle(const World& world)
    requires std::is_const_v<T>
      : ResourceHandle(world.resources().existing(Type)) {}
  /// @private For Orrery's own use.
  explicit ResourceHandle(const Resources::Slot& slot)
      : value_(static_cast<T*>(slot.value.get())) {}

  /// @{
  /// Gives the world's T, which is read-only if T is const.
  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }
  /// @}

 private:
  T* value_;
};

}  // namespace detail

/// A parameter of systems and handlers that gives an object which is part of the world's state.
///
/// What T's `save` writes is in checkpoints, clones and the hash, and `load` must make a new T
/// behave exactly as the saved one would have. `load` gets the version that was saved, which is
/// never above T's own. A T is constructed with no arguments, or from the World if it needs assets.
template <class T>
struct Resource : detail::ResourceHandle<T, detail::resource_type<std::remove_const_t<T>>> {
  using Resource::ResourceHandle::ResourceHandle;
};

/// A parameter of systems and handlers that gives an object which is not saved with the world.
///
/// A restored world or a clone constructs a new T before its first tick, with no arguments or from
/// the World. So no result may depend on the object's history, such as the shape of a tree or the
/// order of a hash table. `orrery-server verify` checks that.
template <class T>
struct Cache : detail::ResourceHandle<T, detail::cache_type<std::remove_const_t<T>>> {
  using Cache::ResourceHandle::ResourceHandle;
};

namespace detail {

template <class Handle>
struct ResourceParameter {
  static constexpr unsigned need = needs::nothing;
  explicit ResourceParameter(SystemSetup& setup)
      : slot(&setup.host().resources().declare(Handle::type)) {
    setup.uses(&Handle::type, !std::is_const_v<typename Handle::Value>);
  }
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(Handle(*slot)); }
  const Resources::Slot* slot;
};

template <class T>
struct Parameter<Resource<T>> : ResourceParameter<Resource<T>> {
  using Parameter::ResourceParameter::ResourceParameter;
};

template <class T>
struct Parameter<Cache<T>> : ResourceParameter<Cache<T>> {
  using Parameter::ResourceParameter::ResourceParameter;
};

template <class Handle>
struct ResourceArgument {
  static void prepare(World& world) { world.resources().declare(Handle::type); }
  static Handle from(const Call& call) { return Handle(*call.world); }
};

template <class T>
struct Argument<Resource<T>> : ResourceArgument<Resource<T>> {};

template <class T>
struct Argument<Cache<T>> : ResourceArgument<Cache<T>> {};

}  // namespace detail

}  // namespace orrery
