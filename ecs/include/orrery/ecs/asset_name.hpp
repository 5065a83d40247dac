// Assets that a component chooses by name. For an asset that code chooses, see orrery::Asset.
//
//   struct Patrol { AssetName<Route> route; };        // Patrol = { route = "north" }
//   ORRERY_COMPONENT(Patrol, field(route));
//
//   void walk(const Patrol& patrol, Assets<Route> routes) { ... routes[patrol.route] ... }
//
// If a scene names an asset that it lacks, or one that Route's constructor refuses, the server
// refuses the scene and reports the line.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include <orrery/ecs/detail/asset_store.hpp>
#include <orrery/ecs/detail/intake.hpp>

namespace orrery {

/// A component's field that names one of the scene's assets, from whose bytes a T is made. The name
/// may be empty, and has up to 64 bytes. Dumps, saves and clients have it as text.
template <class T>
struct AssetName : FixedString<64> {
  using FixedString::FixedString;
};

/// A parameter of systems and handlers that looks assets up by name. Each T is made once and lasts
/// as long as the world, and all threads may read it at once. If sub-scenes have different files
/// under one name, a system gets the file of the sub-scene of the entity that it is processing.
template <std::constructible_from<std::span<const std::byte>> T>
class Assets {
 public:
  /// Makes one in code that has the World.
  explicit Assets(World& world) : world_(&world), store_(&world.extension<detail::AssetStore>()) {}

  /// Returns the named asset. Throws Error if no asset has the name, or T refuses its bytes.
  const T& operator[](const AssetName<T>& name) const {
    return *static_cast<const T*>(
        store_->get(detail::asset_kind<T>, name.view()).value_for(*world_, chunk_));
  }
  /// Returns the named asset, or null if no asset has the name. Throws Error if T refuses its
  /// bytes.
  [[nodiscard]] const T* find(const AssetName<T>& name) const {
    return store_->has(name.view()) ? &(*this)[name] : nullptr;
  }

 private:
  friend detail::Parameter<Assets>;

  const World* world_;
  const detail::AssetStore* store_;
  detail::Chunk* chunk_ = nullptr;
};

/// Gives an asset to a world that has no scene. Throws Error if the world already has an asset of
/// that name.
void add_asset(World& world, const std::string& name, std::string bytes);

namespace detail {

template <class T>
inline constexpr bool is_fixed_string<AssetName<T>> = true;

template <class T>
inline constexpr const AssetKind* asset_named_by<AssetName<T>> = &asset_kind<T>;

template <class T>
struct Parameter<Assets<T>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : assets(setup.host()) {}
  [[nodiscard]] auto open(const Task& task) const {
    Assets<T> own = assets;
    own.chunk_ = task.rows.chunk;
    return same_for_every_row(own);
  }
  Assets<T> assets;
};

template <class T>
struct Argument<Assets<T>> {
  static Assets<T> from(const Call& call) { return Assets<T>(*call.world); }
};

}  // namespace detail

}  // namespace orrery
