#include "network/descriptor_budget.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include <fcntl.h>
#include <sys/resource.h>

#include "exchange/world_directory.hpp"

namespace orrery::server {
namespace {

/// The directory, its lock, the journal and the outbox.
constexpr std::size_t held_by_a_world = 4;
/// A new file, a listing, and the outbox's successor or its folder.
constexpr std::size_t borrowed_by_a_world = 4;
/// For reading scenes and secrets, for Agones, and for a world that is yet to be asked for.
constexpr std::size_t spare_descriptors = 8 + held_by_a_world + borrowed_by_a_world;
constexpr std::size_t least_http_connections = 8;
constexpr std::size_t most_http_connections = 256;

std::size_t descriptor_limit() {
  rlimit limit{INT_MAX, INT_MAX};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(limit.rlim_cur, INT_MAX);
}

}  // namespace

DescriptorBudget::DescriptorBudget(const WorldDirectory& worlds, bool worlds_keep_files)
    : limit_(descriptor_limit()),
      http_connections_(std::clamp(limit_ / 16, least_http_connections, most_http_connections)),
      reserved_(spare_descriptors + refusals + http_connections_) {
  using enum WorldStatus::Stage;
  if (worlds_keep_files) {
    const std::size_t closed = worlds.count(loading) + worlds.count(failed);
    const std::size_t open = worlds.count(running) + worlds.count(stopping);
    reserved_ += (closed * held_by_a_world) + ((closed + open) * borrowed_by_a_world);
  }
}

bool DescriptorBudget::lets_client_keep(int descriptor) const {
  return static_cast<std::size_t>(descriptor) + reserved_ < limit_;
}

// What the HTTP port and the refusals use at the moment comes out of the rest of the spare.
bool DescriptorBudget::has_room_for_a_world() const {
  std::size_t unused = 0;
  for (std::size_t number = limit_ - std::min(limit_, reserved_); number < limit_; ++number) {
    unused += fcntl(static_cast<int>(number), F_GETFD) < 0 ? 1U : 0U;
  }
  return unused + spare_descriptors >= reserved_ + held_by_a_world + borrowed_by_a_world;
}

std::string DescriptorBudget::refusal() const {
  return "the server is at its limit of " + std::to_string(limit_) + " open files";
}

}  // namespace orrery::server
