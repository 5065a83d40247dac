// A copy of navigation's ground as JSON of a bounded size, in the form that docs/admin-api.md
// gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <orrery/navigation/detail/inspection.hpp>

namespace orrery::server {

/// The tick thread makes it, and from then on only the listener thread uses it.
class GroundAnswer {
 public:
  /// A grid with more is thinned.
  static constexpr std::size_t max_runs = std::size_t{1} << 20;
  // Of all the meshes together.
  static constexpr std::size_t max_triangles = 200'000;
  static constexpr std::size_t max_walls = 200'000;
  static constexpr std::size_t max_links = 10'000;

  GroundAnswer(std::uint64_t fingerprint, navigation::detail::GroundPicture picture)
      : fingerprint_(fingerprint), picture_(std::move(picture)) {}

  /// The first call writes it, and frees the picture.
  const std::string& text();

 private:
  std::uint64_t fingerprint_;
  navigation::detail::GroundPicture picture_;
  std::string text_;
};

}  // namespace orrery::server
