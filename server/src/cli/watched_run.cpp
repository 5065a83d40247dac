#include "cli/watched_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <orrery/ecs/detail/probe.hpp>

namespace orrery::server {

WatchedRun::WatchedRun(std::shared_ptr<RestorableSimulation> world) : world_(std::move(world)) {
  auto& probe = this->world().extension<detail::Probe>();
  probe.ran = [this](std::string_view system, std::span<const detail::Access> uses, bool all) {
    const std::string when = fmt::format("after system '{}'", system);
    all ? look_at_all(when) : look_at_writes(when, uses);
  };
  probe.played = [this](std::string_view system) {
    look_at_all(fmt::format("after the commands of system '{}'", system));
  };
  probe.changed = [this](std::string_view cause) { look_at_all(fmt::format("after {}", cause)); };
}

WatchedRun::~WatchedRun() {
  auto& probe = world().extension<detail::Probe>();
  probe.ran = nullptr;
  probe.played = probe.changed = nullptr;
}

void WatchedRun::look_at_all(std::string when) {
  const detail::Storage& storage = world().storage();
  Sighting sighting{std::move(when),
                    {{"the entities", detail::hash_of_ids(storage)},
                     {"the delayed commands", detail::hash_of_delayed_commands(world())}}};
  for (const ComponentType* type : storage.registry().types()) {
    sighting.hashes.emplace(type->name,
                            detail::hash_of_component(storage, storage.registry().find(*type)));
  }
  hash_resources(sighting, nullptr);
  sightings_.push_back(std::move(sighting));
}

// Two systems of a stage may write one component, but never in the same archetype.
void WatchedRun::look_at_writes(std::string when, std::span<const detail::Access> uses) {
  const detail::Storage& storage = world().storage();
  Sighting sighting{std::move(when), {}};
  for (const detail::Access& use : uses) {
    if (use.writes && use.name.empty()) {
      hash_resources(sighting, use.what);
    } else if (use.writes) {
      sighting.hashes[std::string(use.name)] += detail::hash_of_component(
          storage, storage.registry().find(*static_cast<const ComponentType*>(use.what)), use.rows);
    }
  }
  sightings_.push_back(std::move(sighting));
}

void WatchedRun::hash_resources(Sighting& sighting, const void* only) const {
  for (const detail::Resources::Slot& slot : world().resources().slots()) {
    if (!slot.type->is_cache() && (only == nullptr || only == slot.type)) {
      sighting.hashes[fmt::format("resource '{}'", slot.type->name)] =
          detail::hash_of_resource(slot);
    }
  }
}

// The runs take the same steps until something differs.
std::optional<std::string> WatchedRun::difference_from(const WatchedRun& other) const {
  const auto differ = [&](const std::string& when, const std::string& what) {
    return fmt::format("at tick {}, {}, in {}", world().time().tick, when, what);
  };
  for (std::size_t step = 0; step < std::min(sightings_.size(), other.sightings_.size()); ++step) {
    const Sighting& own = sightings_[step];
    const Sighting& theirs = other.sightings_[step];
    if (own.when != theirs.when) {
      return differ(sightings_.size() > other.sightings_.size() ? own.when : theirs.when,
                    "the number of commands");
    }
    std::vector<std::string_view> names;
    for (const auto& [name, hash] : own.hashes) {
      if (theirs.hashes.at(name) != hash) {
        names.emplace_back(name);
      }
    }
    if (!names.empty()) {
      return differ(own.when, fmt::format("{}", fmt::join(names, ", ")));
    }
  }
  return std::nullopt;
}

}  // namespace orrery::server
