#include "replication/relocation.hpp"

#include <bit>

#include <orrery/ecs/position.hpp>

namespace orrery::server {
namespace {

/// About as many turns of a loop as a cache miss lasts.
constexpr std::size_t turns_ahead = 12;

// Null unless it is alive and has one.
const Position* position_in(detail::Location where) {
  const std::byte* array =
      where.chunk != nullptr ? where.chunk->array_of(detail::built_in::position) : nullptr;
  return array != nullptr ? reinterpret_cast<const Position*>(array) + where.row : nullptr;
}

// In the order of the entities' indices, whichever lanes they came by.
template <class Item>
void take_in_order(ShardLists<Item>& lists, std::size_t shard, std::vector<Item>& items) {
  items.clear();
  lists.each(shard, [&](auto some) { items.insert(items.end(), some.begin(), some.end()); });
  lists.clear(shard);
  if (!std::ranges::is_sorted(items, {}, &Item::index)) {
    std::ranges::sort(items, {}, &Item::index);
  }
}

}  // namespace

Relocation::Relocation(const World& world, JobPool& pool, RegionGrid& regions,
                       Placements& placements, DirtySlots& dirty_slots)
    : entities_(&world.storage().entities()),
      pool_(&pool),
      regions_(&regions),
      placements_(&placements),
      dirty_slots_(&dirty_slots),
      departures_(pool.threads()),
      arrivals_(pool.threads()),
      lanes_(pool.threads()) {}

void Relocation::start_update() { marks_.resize((entities_->indices() + 63) / 64); }

// Rounds keep the lists short, and each finds the regions that the one before has made.
void Relocation::run() {
  constexpr std::size_t round = 32'768;
  for (std::uint32_t word = 0; word < marks_.size(); ++word) {
    if (marks_[word] == 0) {
      continue;
    }
    for (std::uint64_t bits = std::exchange(marks_[word], 0); bits != 0; bits &= bits - 1) {
      listed_.push_back((64 * word) + static_cast<std::uint32_t>(std::countr_zero(bits)));
    }
    if (listed_.size() >= round) {
      run_listed();
    }
  }
  run_listed();
}

void Relocation::run_listed() {
  if (listed_.empty()) {
    return;
  }
  static constexpr std::size_t per_job = 256;
  spread(*pool_, listed_.size(), (listed_.size() + per_job - 1) / per_job,
         [this](std::size_t job, unsigned lane) {
           const auto rest = std::span(listed_).subspan(job * per_job);
           plan(rest.first(std::min(rest.size(), per_job)), lane);
         });
  spread(*pool_, listed_.size(), shard_count,
         [this](std::size_t shard, unsigned lane) { move(shard, lane); });

  listed_.clear();
  for (Lane& lane : lanes_) {
    listed_.insert(listed_.end(), lane.unusual.begin(), lane.unusual.end());
    lane.unusual.clear();
  }
  std::ranges::sort(listed_);
  for (const std::uint32_t index : listed_) {
    placements_->sync_index(index);
  }
  listed_.clear();
}

// These entities are all over memory, so each is fetched in two steps, well before its turn.
void Relocation::plan(std::span<const std::uint32_t> indices, unsigned lane) {
  const detail::Archetype* archetype = nullptr;
  auto kind = Placements::Kind::unseen;
  for (std::size_t turn = 0; turn < indices.size() + (2 * turns_ahead); ++turn) {
    if (turn < indices.size()) {
      entities_->prefetch({indices[turn], 0});
      protocol::prefetch_line(&placements_->homes()[indices[turn]]);
    }
    if (turn - turns_ahead < indices.size()) {
      protocol::prefetch_line(
          position_in(entities_->locate(entities_->at(indices[turn - turns_ahead]))));
    }
    if (turn < 2 * turns_ahead) {
      continue;
    }
    const Entity entity = entities_->at(indices[turn - (2 * turns_ahead)]);
    const detail::Location where = entities_->locate(entity);
    if (where.chunk != nullptr && where.chunk->archetype != archetype) {
      archetype = where.chunk->archetype;
      kind = placements_->kind_at(where);
    }
    if (!plan(entity, where, where.chunk != nullptr ? kind : Placements::Kind::unseen, lane)) {
      lanes_[lane].unusual.push_back(entity.index());
    }
  }
}

bool Relocation::plan(Entity entity, detail::Location where, Placements::Kind kind, unsigned lane) {
  using Kind = Placements::Kind;
  Placements::Home& home = placements_->homes()[entity.index()];
  if (home.has_ties || kind == Kind::one_at_a_time) {
    return false;
  }
  const bool is_there = home.generation == entity.generation() && home.region != no_region;
  RegionIndex goal = no_region;
  if (kind != Kind::unseen) {
    const Position* position = kind == Kind::by_position ? position_in(where) : nullptr;
    if (is_there) {
      const Bounds& bounds = regions_->footprints()[home.region].bounds;
      const bool is_nowhere = std::isinf(bounds.min_x);
      if (position != nullptr ? !is_nowhere && bounds.contain(*position) : is_nowhere) {
        note(lane, home.region, home.slot);
        return true;
      }
    }
    goal = regions_->usual_region(
        position != nullptr ? regions_->grid().containing(position->x, position->z) : nowhere);
    // The outermost cells, and NaN, keep an entity that is outside their bounds.
    if (goal == no_region ||
        (position != nullptr && !regions_->footprints()[goal].bounds.contain(*position))) {
      return false;
    }
    arrivals_.add(lane, goal) = {entity.index(), entity.generation(), goal,
                                 placements_->is_moving(where)};
  }
  if (home.region != no_region) {
    departures_.add(lane, home.region) = {entity.index(), home.region, home.slot, home.moving};
  }
  home = {.generation = where.chunk != nullptr ? entity.generation() : 0};
  return true;
}

void Relocation::move(std::size_t shard, unsigned lane) {
  RegionGrid& regions = *regions_;
  const std::span<Placements::Home> homes = placements_->homes();
  auto& [unusual, departures, arrivals] = lanes_[lane];
  take_in_order(departures_, shard, departures);
  take_in_order(arrivals_, shard, arrivals);
  for (const Departure& departure : departures) {
    protocol::prefetch_line(&regions[departure.region]);
  }
  for (const Arrival& arrival : arrivals) {
    protocol::prefetch_line(&homes[arrival.index]);
  }
  for (const Departure& departure : departures) {
    regions[departure.region].prefetch(departure.slot);
  }
  for (const auto& [index, region, slot, moving] : departures) {
    regions[region].remove(slot, moving);
    note(lane, region, slot);
  }
  for (const auto& [index, generation, region, moving] : arrivals) {
    if (regions[region].is_full()) {
      unusual.push_back(index);
      continue;
    }
    const Slot slot = regions[region].add({index, generation}, moving);
    homes[index] = {region, generation, static_cast<std::uint16_t>(slot), moving};
    note(lane, region, slot);
  }
}

void Relocation::note(unsigned lane, RegionIndex region, Slot slot) {
  if (regions_->footprints()[region].watched) {
    dirty_slots_->note(lane, region, slot);
  }
}

}  // namespace orrery::server
