#include "replication/capture.hpp"

#include <algorithm>

#include <orrery/ecs/transform.hpp>

namespace orrery::server {

namespace built_in = detail::built_in;

// A disabled entity is not shown, but its descendants still go by its audience.
Capture::Capture(World& world, JobPool& pool, const ComponentCodec& codec, RegionGrid& regions,
                 Placements& placements, DirtySlots& dirty_slots)
    : storage_(&world.storage()),
      pool_(&pool),
      regions_(&regions),
      placements_(&placements),
      dirty_slots_(&dirty_slots),
      relocation_(world, pool, regions, placements, dirty_slots),
      tracker_(world.storage(), {.including = {built_in::disabled}}),
      subjects_{{.id = built_in::local_to_world},
                {.id = storage_->registry().find(component_type<Audience>), .gives_standing = true},
                {.id = storage_->registry().find(component_type<Owner>), .gives_standing = true}},
      lanes_(pool.threads()) {
  for (std::uint16_t component = 0; const detail::ComponentId id : codec.ids()) {
    subjects_.push_back({id, component++});
  }
  for (std::size_t id = 0; id < storage_->registry().types().size(); ++id) {
    relevant_.push_back(placements.depends_on(static_cast<detail::ComponentId>(id)) ? 1 : 0);
  }
}

void Capture::update(bool watched) {
  const auto changes = tracker_.advance();
  placements_->start_update(tracker_.previous_version());
  relocation_.start_update();
  if (changes) {
    constexpr unsigned most_skipped = 16;
    if (watched || ++uninspected_for_ > most_skipped) {
      follow_writes();
    }
    follow_log(*changes);
  } else {
    inspected_at_ = storage_->version();
    for (std::uint32_t index = 0; index < storage_->entities().indices(); ++index) {
      relocation_.add(index);
    }
  }
  relocation_.run();
  placements_->settle();
}

void Capture::follow_log(std::span<const detail::Change> changes) {
  for (const detail::Change& change : changes) {
    if (change.component < relevant_.size() ? relevant_[change.component] != 0
                                            : change.component == detail::no_component) {
      relocation_.add(change.entity.index());
    }
  }
}

// An entity that is also in the log is noted here where it was. Placing it then overrides that.
void Capture::follow_writes() {
  const std::span<const detail::Rows> pieces = tracker_.pieces();
  spread(*pool_, storage_->entities().size(), pieces.size(), [&](std::size_t piece, unsigned lane) {
    for (const Subject& subject : subjects_) {
      detail::ChangeTracker::each_written(
          pieces[piece], subject.id, inspected_at_,
          [&](const detail::Rows& rows) { inspect(subject, rows, lane); });
    }
    if (has_boxes(pieces[piece])) {
      inspect_boxes(pieces[piece], lane);
    }
  });
  for (Lane& lane : lanes_) {
    for (const std::uint32_t index : lane.strays) {
      relocation_.add(index);
    }
    lane.strays.clear();
  }
  inspected_at_ = storage_->version();
  uninspected_for_ = 0;
}

bool Capture::has_boxes(const detail::Rows& rows) const {
  return rows.chunk->archetype->has(placements_->bounds_id());
}

void Capture::inspect_boxes(const detail::Rows& piece, unsigned lane) {
  const std::array inputs{placements_->bounds_id(), built_in::position, built_in::rotation,
                          built_in::scale, built_in::local_to_world};
  for (std::uint32_t first = piece.begin; first < piece.end; first += detail::block_rows) {
    const bool is_written = std::ranges::any_of(inputs, [&](detail::ComponentId id) {
      const std::uint16_t column = piece.chunk->archetype->column_of(id);
      return column != detail::no_column &&
             piece.chunk->versions(column, first).job > inspected_at_;
    });
    const std::uint32_t end = std::min(first + detail::block_rows, piece.end);
    for (std::uint32_t row = first; is_written && row < end; ++row) {
      if (const Entity entity = piece.chunk->entities[row];
          placements_->has_box_strayed(entity, {piece.chunk, row})) {
        lanes_[lane].strays.push_back(entity.index());
      }
    }
  }
}

void Capture::inspect(const Subject& subject, const detail::Rows& rows, unsigned lane) {
  using Footprint = RegionGrid::Footprint;
  const detail::Location first{rows.chunk, 0};
  const bool are_points = !has_boxes(rows);
  if (are_points && subject.id == built_in::position && !first.has(built_in::parent)) {
    const auto* positions = reinterpret_cast<const Position*>(first.find(built_in::position));
    inspect_rows<sizeof(Position)>(subject, rows, lane,
                                   [=](const Footprint& own, std::uint32_t row) {
                                     return !own.bounds.contain(positions[row]);
                                   });
  } else if (are_points && subject.id == built_in::local_to_world && first.has(built_in::parent)) {
    const auto* matrices =
        reinterpret_cast<const LocalToWorld*>(first.find(built_in::local_to_world));
    inspect_rows<0>(subject, rows, lane, [=](const Footprint& own, std::uint32_t row) {
      return !own.bounds.contain(matrices[row].position());
    });
  } else if (subject.gives_standing) {
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (const Entity entity = rows.chunk->entities[row];
          placements_->has_new_standing(entity, {rows.chunk, row})) {
        lanes_[lane].strays.push_back(entity.index());
      }
    }
  } else if (subject.component) {
    const auto never = [](const Footprint& /*own*/, std::uint32_t /*row*/) { return false; };
    // clang-format off
    switch (DirtySlot::bytes_copied(*storage_->registry().types()[subject.id])) {
      case 4: inspect_rows<4>(subject, rows, lane, never); break;
      case 8: inspect_rows<8>(subject, rows, lane, never); break;
      case 12: inspect_rows<12>(subject, rows, lane, never); break;
      case 16: inspect_rows<16>(subject, rows, lane, never); break;
      default: inspect_rows<0>(subject, rows, lane, never);
    }
    // clang-format on
  }
}

template <std::size_t Size, class HasStrayed>
void Capture::inspect_rows(const Subject& subject, const detail::Rows& rows, unsigned lane,
                           HasStrayed has_strayed) {
  constexpr std::uint32_t lead = 48;
  const Entity* entities = rows.chunk->entities;
  const std::byte* values = detail::Location{rows.chunk, 0}.find(subject.id);
  const Placements::Home* homes = placements_->homes().data();
  const RegionGrid::Footprint* footprints = regions_->footprints().data();
  const bool is_sent = subject.component.has_value();
  const std::uint16_t component = subject.component.value_or(0);
  DirtySlots& dirty_slots = *dirty_slots_;
  const std::uint32_t end = rows.end;
  for (std::uint32_t row = rows.begin; row < std::min(rows.begin + lead, end); ++row) {
    protocol::prefetch_line(&homes[entities[row].index()]);
  }
  for (std::uint32_t row = rows.begin; row < end; ++row) {
    protocol::prefetch_line(&homes[entities[std::min(row + lead, end - 1)].index()]);
    const Entity entity = entities[row];
    const Placements::Home home = homes[entity.index()];
    if (home.region == no_region || home.generation != entity.generation()) [[unlikely]] {
      continue;
    }
    if (has_strayed(footprints[home.region], row)) [[unlikely]] {
      lanes_[lane].strays.push_back(entity.index());
    } else if (is_sent) {
      const auto note = [&](RegionIndex region, Slot slot) {
        if (footprints[region].watched) {
          dirty_slots.note<Size>(lane, region, slot, component, values + (row * Size));
        }
      };
      note(home.region, home.slot);
      if (home.has_ties) [[unlikely]] {
        placements_->each_other_place(entity, note);
      }
    }
  }
}

}  // namespace orrery::server
