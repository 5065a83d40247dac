// Large read-only data, such as a map or a road graph. A scene names the file, which is read once
// and known by its hash, and a class of your own makes it into something that systems can use:
//
//   struct Roads {
//     static constexpr std::string_view asset = "roads";   // [assets] roads = "town.bin"
//     explicit Roads(std::span<const std::byte> bytes);    // may throw Error
//   };
//   void drive(Position& position, Asset<Roads> roads) { ... roads->nearest(position) ... }
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <orrery/server/detail/intake.hpp>

namespace orrery {

template <class T>
concept AssetType = std::constructible_from<T, std::span<const std::byte>> &&
                    std::convertible_to<decltype(T::asset), std::string_view>;

namespace detail {

class AssetStore final : public Extension {
 public:
  using Bytes = std::span<const std::byte>;
  using Parse = std::shared_ptr<const void> (*)(Bytes);

  explicit AssetStore(World& /*world*/) {}

  void add(std::string name, std::string bytes);
  /// Parses it the first time. Throws Error if it is missing or is refused.
  const void* get(const void* type, std::string_view name, Parse parse);
  void copy_into(World& clone) const override;

 private:
  std::map<std::string, std::shared_ptr<const std::string>, std::less<>> files_;
  std::map<const void*, std::shared_ptr<const void>> parsed_;
};

}  // namespace detail

/// A parameter of systems and handlers. The T, and the bytes that it was made from, last as long as
/// the world, and all threads read them at once.
template <AssetType T>
class Asset {
 public:
  explicit Asset(World& world)
      : value_(static_cast<const T*>(world.extension<detail::AssetStore>().get(
            &detail::key_of<T>, T::asset,
            [](std::span<const std::byte> bytes) -> std::shared_ptr<const void> {
              return std::make_shared<const T>(bytes);
            }))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_; }

 private:
  const T* value_;
};

namespace detail {

template <class T>
struct Parameter<Asset<T>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : asset(setup.host()) {}
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(asset); }
  Asset<T> asset;
};

template <class T>
struct Argument<Asset<T>> {
  static void prepare(World& world) { static_cast<void>(Asset<T>(world)); }
  static Asset<T> from(const Call& call) { return Asset<T>(*call.world); }
};

}  // namespace detail

}  // namespace orrery
