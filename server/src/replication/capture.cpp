#include "replication/capture.hpp"

#include <algorithm>

#include <orrery/ecs/transform.hpp>

namespace orrery::server {

namespace built_in = detail::built_in;

// A disabled entity is not shown, but its descendants still go by its audience.
Capture::Capture(World& world, JobPool& pool, const ComponentCodec& codec, Placements& placements)
    : storage_(&world.storage()),
      pool_(&pool),
      placements_(&placements),
      tracker_(world.storage(), {.including = {built_in::disabled}}),
      subjects_{{.id = built_in::local_to_world},
                {.id = storage_->registry().find(component_type<Audience>), .gives_standing = true},
                {.id = storage_->registry().find(component_type<Owner>), .gives_standing = true}},
      strays_(pool.threads()) {
  for (std::uint16_t component = 0; const detail::ComponentId id : codec.ids()) {
    subjects_.push_back({id, component++});
  }
  for (std::size_t id = 0; id < storage_->registry().types().size(); ++id) {
    relevant_.push_back(placements.depends_on(static_cast<detail::ComponentId>(id)));
  }
}

void Capture::update() {
  if (const auto changes = tracker_.advance()) {
    follow_log(*changes);
    follow_writes();
  } else {
    placements_->sync_all_known();
    for (const detail::Rows& rows : tracker_.all_rows()) {
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        placements_->sync(rows.chunk->entities[row]);
      }
    }
  }
  placements_->settle();
}

void Capture::follow_log(std::span<const detail::Change> changes) {
  for (const detail::Change& change : changes) {
    const bool relevant = change.component == detail::no_component ||
                          (change.component < relevant_.size() && relevant_[change.component]);
    if (relevant && (listed_.empty() || listed_.back() != change.entity)) {
      listed_.push_back(change.entity);
    }
  }
  sync_listed();
}

// The log has been followed by now, so each of these rows has been synced.
void Capture::follow_writes() {
  pieces_.clear();
  for (const Subject& subject : subjects_) {
    for (const detail::Rows& rows : tracker_.written_rows(subject.id)) {
      pieces_.push_back({&subject, rows});
    }
  }
  constexpr std::size_t pieces_per_job = 32;
  pool_->parallel_for(
      (pieces_.size() + pieces_per_job - 1) / pieces_per_job, [&](std::size_t job, unsigned lane) {
        const auto rest = std::span(pieces_).subspan(job * pieces_per_job);
        for (const Piece& piece : rest.first(std::min(rest.size(), pieces_per_job))) {
          inspect(piece, lane);
        }
      });
  for (std::vector<Entity>& strays : strays_) {
    listed_.insert(listed_.end(), strays.begin(), strays.end());
    strays.clear();
  }
  // So that slots, and with them the bytes sent, do not depend on the threads.
  std::ranges::sort(listed_);
  sync_listed();
}

void Capture::inspect(const Piece& piece, unsigned lane) {
  const Subject& subject = *piece.subject;
  const detail::Location first{piece.rows.chunk, 0};
  const Placements& placements = *placements_;
  if (subject.id == built_in::position && !first.has(built_in::parent)) {
    const auto* positions = reinterpret_cast<const Position*>(first.find(built_in::position));
    inspect_rows<sizeof(Position)>(piece, lane, [&](Entity entity, std::uint32_t row) {
      return placements.has_strayed(entity, positions[row]);
    });
  } else if (subject.id == built_in::local_to_world && first.has(built_in::parent)) {
    const auto* matrices =
        reinterpret_cast<const LocalToWorld*>(first.find(built_in::local_to_world));
    inspect_rows<0>(piece, lane, [&](Entity entity, std::uint32_t row) {
      return placements.has_strayed(entity, matrices[row].position());
    });
  } else if (subject.gives_standing) {
    inspect_rows<0>(piece, lane, [&](Entity entity, std::uint32_t row) {
      return placements.has_new_standing(entity, {first.chunk, row});
    });
  } else if (subject.component) {
    const ComponentType& type = *storage_->registry().types()[subject.id];
    const auto never = [](Entity /*entity*/, std::uint32_t /*row*/) { return false; };
    // clang-format off
    switch (type.buffer || type.enableable || type.shared ? 0 : type.size) {
      case 4: inspect_rows<4>(piece, lane, never); break;
      case 8: inspect_rows<8>(piece, lane, never); break;
      case 12: inspect_rows<12>(piece, lane, never); break;
      case 16: inspect_rows<16>(piece, lane, never); break;
      default: inspect_rows<0>(piece, lane, never);
    }
    // clang-format on
  }
}

template <std::size_t Size, class HasStrayed>
void Capture::inspect_rows(const Piece& piece, unsigned lane, HasStrayed has_strayed) {
  constexpr std::uint32_t lead = 32;
  const detail::Rows rows = piece.rows;
  const std::span<const Entity> entities(rows.chunk->entities, rows.chunk->count);
  const std::byte* values = detail::Location{rows.chunk, 0}.find(piece.subject->id);
  const std::optional<std::uint16_t> component = piece.subject->component;
  const Placements& placements = *placements_;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    if (row + lead < entities.size()) {
      placements.prefetch(entities[row + lead]);
    }
    if (has_strayed(entities[row], row)) {
      strays_[lane].push_back(entities[row]);
    } else if (component) {
      placements.mark_dirty<Size>(lane, entities[row], *component, values + (row * Size));
    }
  }
}

// These entities are all over memory, so each is fetched in two steps, well before its turn.
void Capture::sync_listed() {
  constexpr std::size_t lead = 8;
  for (std::size_t index = 0; index < listed_.size(); ++index) {
    if (index + (2 * lead) < listed_.size()) {
      storage_->entities().prefetch(listed_[index + (2 * lead)]);
      placements_->prefetch(listed_[index + (2 * lead)]);
      if (const auto where = storage_->entities().locate(listed_[index + lead]);
          where.chunk != nullptr) {
        protocol::prefetch_line(where.find(built_in::position));
      }
    }
    placements_->sync(listed_[index]);
  }
  listed_.clear();
}

}  // namespace orrery::server
