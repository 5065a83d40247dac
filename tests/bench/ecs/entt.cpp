// EnTT, twice: through an owning group, which is its fastest documented way to iterate, and by
// walking that group's storage page by page, which is faster still.
#include <memory>

#include <entt/entity/registry.hpp>

#include "motion.hpp"

namespace orrery::bench {
namespace {

template <std::size_t Bit>
struct PeerTag {};

std::shared_ptr<entt::registry> populate(Motion motion) {
  auto registry = std::make_shared<entt::registry>();
  registry->group<PeerPosition, PeerVelocity>();
  for (std::size_t index = 0; index < motion.entities; ++index) {
    const entt::entity entity = registry->create();
    registry->emplace<PeerPosition>(entity);
    registry->emplace<PeerVelocity>(entity, velocity_of<PeerVelocity>(index));
    for_each_tag(motion, index, [&]<std::size_t Bit> { registry->emplace<PeerTag<Bit>>(entity); });
  }
  return registry;
}

auto result_of(const std::shared_ptr<entt::registry>& registry) {
  return [registry] {
    std::uint64_t sum = 0;
    registry->view<PeerPosition>().each(
        [&](const PeerPosition& position) { sum += digest(position); });
    return sum;
  };
}

}  // namespace

Contender entt_group(Motion motion) {
  const auto registry = populate(motion);
  const auto run = [group = registry->group<PeerPosition, PeerVelocity>()] {
    group.each([](PeerPosition& position, const PeerVelocity& velocity) {
      move_all(&position, &velocity, 1);
    });
  };
  return {"EnTT, group", run, result_of(registry)};
}

Contender entt_pages(Motion motion) {
  const auto registry = populate(motion);
  const auto run = [registry] {
    constexpr std::size_t page_size = entt::component_traits<PeerPosition>::page_size;
    auto& positions = registry->storage<PeerPosition>();
    auto& velocities = registry->storage<PeerVelocity>();
    for (std::size_t page = 0; page * page_size < positions.size(); ++page) {
      move_all(positions.raw()[page], velocities.raw()[page],
               std::min(page_size, positions.size() - (page * page_size)));
    }
  };
  return {"EnTT, raw pages", run, result_of(registry)};
}

}  // namespace orrery::bench
