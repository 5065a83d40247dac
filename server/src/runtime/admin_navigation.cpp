#include "runtime/admin_navigation.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <orrery/navigation/detail/inspection.hpp>

#include "runtime/ground_answer.hpp"

namespace orrery::server {

void GroundReport::answer(AdminTask& task, World& world) {
  answered_ = true;
  if (!navigation::detail::navigates(world)) {
    task.finish({200, R"({"fingerprint":null,"grid":null,"meshes":[]})"});
    return;
  }
  const std::uint64_t current = navigation::detail::ground_fingerprint(world);
  const QueryParameters& parameters = task.request().parameters;
  const auto known = parameters.find("known");
  const auto is_known = [&](std::uint64_t fingerprint) {
    return known != parameters.end() && known->second == fmt::format("{:016x}", fingerprint);
  };

  const TimePoint started = Clock::now();
  if (!is_known(current) && (!last_ || (fingerprint_ != current && started >= next_copy_))) {
    last_ = std::make_shared<GroundAnswer>(current, navigation::detail::picture_of_ground(world));
    fingerprint_ = current;
    next_copy_ = Clock::now() + (rest_factor * (Clock::now() - started));
  }
  if (is_known(current) || is_known(fingerprint_)) {
    task.finish({200, to_text({{"fingerprint", known->second}, {"unchanged", true}})});
  } else {
    task.finish_later([answer = last_] { return answer->text(); });
  }
}

Json report_path(World& world, Entity agent) {
  std::vector<navigation::PathPoint> path;
  if (navigation::detail::navigates(world)) {
    path = navigation::detail::path_of(world, agent);
  }
  const std::size_t given = std::min(path.size(), max_path_points);
  const auto rounded = [](double metres) { return std::round(metres * 1000) / 1000; };
  Json points = Json::array();
  for (std::size_t index = 0; index < given; ++index) {
    const auto [x, y, z] = path[index].point;
    points.push_back({rounded(x), rounded(y), rounded(z)});
  }
  return {{"tick", world.time().tick},
          {"points", std::move(points)},
          {"left_out", path.size() - given}};
}

}  // namespace orrery::server
