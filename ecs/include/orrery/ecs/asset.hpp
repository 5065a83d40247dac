// Large read-only data, such as a map or a road graph. A scene names the file, which is read once
// and known by its hash, and a class of your own makes it into something that systems can use:
//
//   struct Roads {
//     static constexpr std::string_view asset = "roads";   // [assets] roads = "town.bin"
//     explicit Roads(std::span<const std::byte> bytes);    // may throw Error
//   };
//   void drive(Position& position, Asset<Roads> roads) { ... roads->nearest(position) ... }
//
// If sub-scenes have different files under one asset name, a system gets the file of each entity's
// own sub-scene. All other code gets the first file that the scene declares.
#pragma once

#include <concepts>
#include <span>
#include <string_view>

#include <orrery/ecs/detail/asset_store.hpp>
#include <orrery/ecs/detail/intake.hpp>

namespace orrery {

/// A class that is constructed from a file's bytes, and whose static member `asset` is that file's
/// name in the scene.
template <class T>
concept AssetType = std::constructible_from<T, std::span<const std::byte>> &&
                    std::convertible_to<decltype(T::asset), std::string_view>;

/// A parameter of systems and handlers that gives the T that was made from an asset. The T, and the
/// bytes that it was made from, last as long as the world. All threads may read them at once.
template <AssetType T>
class Asset {
 public:
  /// Gets the asset in code that has the World. Throws Error if the world lacks it, or T refuses
  /// it.
  explicit Asset(World& world) : Asset(world, Entity{}) {}
  /// Gets the asset as the entity's sub-scene declares it.
  Asset(World& world, Entity entity)
      : Asset(parse(world).value_for(world, world.storage().entities().locate(entity).chunk)) {}

  /// @{
  /// Gives the T, which is read-only.
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_; }
  /// @}

 private:
  friend struct detail::Parameter<Asset>;

  explicit Asset(const void* value) : value_(static_cast<const T*>(value)) {}

  static const detail::ParsedAsset& parse(World& world) {
    return world.extension<detail::AssetStore>().get(detail::asset_kind<T>, T::asset);
  }

  const T* value_;
};

namespace detail {

template <class T>
struct Parameter<Asset<T>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : world(&setup.host()), parsed(&Asset<T>::parse(*world)) {}
  [[nodiscard]] auto open(const Task& task) const {
    return same_for_every_row(Asset<T>(parsed->value_for(*world, task.rows.chunk)));
  }
  World* world;
  const ParsedAsset* parsed;
};

template <class T>
struct Argument<Asset<T>> {
  static void prepare(World& world) { static_cast<void>(Asset<T>(world)); }
  static Asset<T> from(const Call& call) { return Asset<T>(*call.world); }
};

}  // namespace detail

}  // namespace orrery
