// Keeps clients from taking the file descriptors that saving and the HTTP port need.
//
// The kernel always gives out the lowest free number. So if no client may keep a number near the
// process's limit, those are left for the rest, whatever else is open.
#pragma once

#include <cstddef>
#include <string>

namespace orrery::server {

class WorldDirectory;

/// It holds for the limit and the worlds that there are when it is made.
class DescriptorBudget {
 public:
  /// So many clients that have no room may be told so at once.
  static constexpr std::size_t refusals = 8;

  DescriptorBudget(const WorldDirectory& worlds, bool worlds_keep_files);

  [[nodiscard]] std::size_t http_connections() const { return http_connections_; }
  [[nodiscard]] bool lets_client_keep(int descriptor) const;
  [[nodiscard]] bool has_room_for_a_world() const;
  [[nodiscard]] std::string refusal() const;

 private:
  std::size_t limit_;
  std::size_t http_connections_;
  std::size_t reserved_;
};

}  // namespace orrery::server
