#include <algorithm>

#include <orrery/ecs/detail/selection.hpp>

namespace orrery::detail {
namespace {

bool overlap(std::span<const ComponentId> a, std::span<const ComponentId> b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace

bool Filter::excludes(const Filter& other) const {
  return overlap(all, other.none) || overlap(none, other.all);
}

Selection::Selection(Storage& storage, Filter filter)
    : storage_(&storage), filter_(std::move(filter)) {
  if (std::ranges::count(filter_.all, storage.prefab_tag()) == 0) {
    filter_.none.push_back(storage.prefab_tag());
  }
}

std::span<Archetype* const> Selection::refresh() {
  for (const auto& archetype : storage_->archetypes().subspan(verdicts_.size())) {
    const auto has = [&](ComponentId component) { return archetype->has(component); };
    const bool passes =
        std::ranges::all_of(filter_.all, has) && std::ranges::none_of(filter_.none, has);
    verdicts_.push_back(passes ? 1 : 0);
    if (passes) {
      matching_.push_back(archetype.get());
    }
  }
  return matching_;
}

std::size_t Selection::count() {
  std::size_t total = 0;
  for (const Archetype* archetype : refresh()) {
    total += archetype->size();
  }
  return total;
}

}  // namespace orrery::detail
