// What a client asks to see. It always gets the entities that have no position. Of the others it
// gets every cell that one of its views touches, so it sees somewhat more than it asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace orrery::protocol {

/// The most views that a client can ask for at once.
inline constexpr std::size_t max_views = 8;
/// The most names in View::components.
inline constexpr std::size_t max_view_components = 256;
/// The number of tiers, so View::tier is below this.
inline constexpr std::size_t tier_count = 4;

/// A rectangle on the ground that a client asks to see. By default it is the whole world. With no
/// width or no depth, it has only the entities with no position.
struct View {
  double x = 0;  ///< The x of the centre, in metres.
  double z = 0;  ///< The z of the centre, in metres.
  /// The size along x, in metres.
  double width = std::numeric_limits<double>::infinity();
  /// The size along z, in metres.
  double depth = std::numeric_limits<double>::infinity();
  /// The id of an entity that the centre keeps to while it exists and the client may see it, or 0.
  std::uint64_t follow = 0;
  /// How often changes come: 0 for every snapshot, and 1, 2 or 3 for every 2nd, 4th or 8th.
  std::uint8_t tier = 0;
  /// The names of the components to get. None means all, and a name that the server lacks is
  /// ignored.
  std::vector<std::string> components{};

  /// Compares all the members exactly.
  bool operator==(const View&) const = default;
};

}  // namespace orrery::protocol
