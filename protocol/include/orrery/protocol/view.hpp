// What a client asks to see. It always gets the entities that have no position. Of the others it
// gets every cell that one of its views touches, so it sees somewhat more than it asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace orrery::protocol {

inline constexpr std::size_t max_views = 8;
inline constexpr std::size_t max_view_components = 256;
inline constexpr std::size_t tier_count = 4;

/// By default, the whole world. With no width or no depth, only the entities with no position.
struct View {
  /// The centre, in metres.
  double x = 0;
  double z = 0;
  /// Along x, and along z.
  double width = std::numeric_limits<double>::infinity();
  double depth = std::numeric_limits<double>::infinity();
  /// The centre keeps to this entity while it exists, and the client is allowed to see it.
  std::uint64_t follow = 0;
  /// Changes come at every snapshot, or at every 2nd, 4th or 8th: 0 to 3.
  std::uint8_t tier = 0;
  /// By name. None means all, and a name that the server lacks is ignored.
  std::vector<std::string> components{};

  bool operator==(const View&) const = default;
};

}  // namespace orrery::protocol
