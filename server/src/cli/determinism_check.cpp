#include "cli/determinism_check.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <orrery/ecs/detail/probe.hpp>

namespace orrery::server {
namespace {

/// What a world looked like after one step of a tick.
struct Sighting {
  /// As in "after system 'move'".
  std::string when;
  /// By component, for those that the step could change.
  std::map<std::string_view, std::uint64_t> hashes;
};

class WatchedRun {
 public:
  WatchedRun(const SceneSource& source, std::span<const NamedModule> modules,
             const SimulationOptions& options)
      : simulation_(source, modules, options) {
    auto& probe = simulation_.world().extension<detail::Probe>();
    probe.ran = [this](std::string_view system, std::span<const detail::Access> uses, bool all) {
      const std::string when = fmt::format("after system '{}'", system);
      all ? look_at_all(when) : look_at_writes(when, uses);
    };
    probe.played = [this](std::string_view system) {
      look_at_all(fmt::format("after the commands of system '{}'", system));
    };
    look_at_all("as the scene is loaded");
  }

  void tick() {
    sightings_.clear();
    simulation_.tick();
    look_at_all("outside what any system says that it writes");
  }

  [[nodiscard]] const std::vector<Sighting>& sightings() const { return sightings_; }
  [[nodiscard]] const World& world() { return simulation_.world(); }

 private:
  std::uint64_t hash(const ComponentType& type, const detail::Filter& rows = {}) {
    const detail::Storage& storage = world().storage();
    return detail::hash_of_component(storage, storage.registry().find(type), rows);
  }

  void look_at_all(std::string when) {
    const detail::Storage& storage = world().storage();
    Sighting sighting{std::move(when), {{"the entities", detail::hash_of_ids(storage)}}};
    for (const ComponentType* type : storage.registry().types()) {
      sighting.hashes[type->name] = hash(*type);
    }
    sightings_.push_back(std::move(sighting));
  }

  // Two systems of a stage may write one component, but never in the same archetype.
  void look_at_writes(std::string when, std::span<const detail::Access> uses) {
    Sighting sighting{std::move(when), {}};
    for (const detail::Access& use : uses) {
      if (use.writes && !use.name.empty()) {
        sighting.hashes[use.name] += hash(*static_cast<const ComponentType*>(use.what), use.rows);
      }
    }
    sightings_.push_back(std::move(sighting));
  }

  Simulation simulation_;
  std::vector<Sighting> sightings_;
};

// The runs take the same steps until something differs.
void compare(WatchedRun& first, WatchedRun& second) {
  const auto differ = [&](const std::string& when, const std::string& what) {
    return std::runtime_error(fmt::format("the two runs first differ at tick {}, {}, in {}",
                                          first.world().time().tick, when, what));
  };
  for (std::size_t step = 0; step < first.sightings().size(); ++step) {
    const Sighting& own = first.sightings()[step];
    const Sighting& other = second.sightings().at(step);
    if (own.when != other.when) {
      const bool own_is_extra = first.sightings().size() > second.sightings().size();
      throw differ(own_is_extra ? own.when : other.when, "the number of commands");
    }
    std::vector<std::string_view> names;
    for (const auto& [name, hash] : own.hashes) {
      if (other.hashes.at(name) != hash) {
        names.push_back(name);
      }
    }
    if (!names.empty()) {
      throw differ(own.when, fmt::format("{}", fmt::join(names, ", ")));
    }
  }
}

}  // namespace

std::string check_determinism(const SceneSource& source, std::span<const NamedModule> modules,
                              const SimulationOptions& options, std::uint64_t ticks,
                              const std::atomic<bool>& stop) {
  SimulationOptions plain = options;
  plain.threads = 1;
  plain.simd = Simd::scalar;
  SimulationOptions parallel = options;
  parallel.threads = std::max(2U, options.threads);
  WatchedRun first(source, modules, plain);
  WatchedRun second(source, modules, parallel);
  compare(first, second);
  while (first.world().time().tick < ticks) {
    if (stop) {
      throw std::runtime_error(fmt::format("stopped at tick {} of {}, with no difference so far",
                                           first.world().time().tick, ticks));
    }
    first.tick();
    second.tick();
    compare(first, second);
  }
  return fmt::format(R"({{"tick": {}, "entities": {}, "hash": "{:016x}", "threads": [1, {}]}})",
                     ticks, first.world().size(), first.world().hash(), parallel.threads);
}

}  // namespace orrery::server
