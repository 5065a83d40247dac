#include <algorithm>

#include <orrery/ecs/batch.hpp>
#include <orrery/ecs/detail/query_core.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery {
namespace detail {

ComponentId QueryCore::take(const ComponentType& type, bool writes) {
  uses_.push_back({filter_.require(storage_->registry(), type, filter_.taken), writes, false});
  return uses_.back().component;
}

ComponentId QueryCore::take_optional(const ComponentType& type, bool writes) {
  uses_.push_back({storage_->registry().id_of(type), writes, false});
  return uses_.back().component;
}

ComponentId QueryCore::take_switch(const ComponentType& type, bool writes) {
  uses_.push_back({filter_.require(storage_->registry(), type, filter_.on_or_off), writes, true});
  return uses_.back().component;
}

void QueryCore::seal() {
  const auto types = storage_->registry().types();
  const Filter& filter = selection_.emplace(*storage_, filter_).filter();
  if (filter.contradicts_itself()) {
    throw Error("both requires and excludes a component, so it can never match");
  }
  accesses_.clear();
  for (const Use& use : uses_) {
    const ComponentType& type = *types[use.component];
    const auto aliases = [&](const Use& other) {
      return other.component == use.component && other.switch_only == use.switch_only;
    };
    if (use.writes && std::ranges::count_if(uses_, aliases) > 1) {
      throw Error("takes " + std::string(type.name) + " twice, and writes it");
    }
    accesses_.push_back({&type, type.name, use.writes, filter});
    writes_ |= use.writes;
    whole_chunks_ |= use.writes && type.per_chunk;
  }
  if (whole_chunks_) {
    Filter switches = filter;
    switches.written.clear();
    if (!switches.inspected(storage_->registry()).empty()) {
      throw Error(
          "writes a chunk component, so it gets whole chunks and cannot go by a switch: use "
          "WithPresent");
    }
    selection().keep_chunks_whole();
  }
  for (const ComponentId component : filter.inspected(storage_->registry())) {
    accesses_.push_back({types[component], types[component]->name, false, filter});
  }
}

QueryCore QueryCore::where(const ComponentType& type, const void* value) const {
  QueryCore narrowed = *this;
  Filter::SharedValue shared{storage_->registry().id_of(type), {}};
  storage_->registry().pack(shared.component, static_cast<const std::byte*>(value), shared.packed);
  narrowed.filter_.has.push_back(shared.component);
  narrowed.filter_.shared.push_back(std::move(shared));
  narrowed.selection_.emplace(*storage_, narrowed.filter_).set_written_since(written_since_);
  if (whole_chunks_) {
    narrowed.selection().keep_chunks_whole();
  }
  return narrowed;
}

void QueryCore::join_system(Safety& safety, std::uint64_t written_since, std::uint64_t version) {
  safety_ = &safety;
  in_system_ = true;
  written_since_ = written_since;
  system_version_ = version;
  selection().set_written_since(written_since);
  selection().refresh();
}

std::uint64_t QueryCore::begin_pass() {
  if (system_version_ != 0) {
    return system_version_;
  }
  return writes_ ? storage_->next_loop_version() : storage_->version();
}

void QueryCore::end_pass(std::uint64_t version) {
  if (!in_system_ && !filter_.written.empty()) {
    written_since_ = version;
    selection().set_written_since(version);
  }
}

// Pieces are whole blocks, so that no two share a version, and enough to balance the threads.
void QueryCore::split(std::vector<Rows>& pieces) {
  constexpr std::size_t wanted_pieces = 32;
  constexpr std::size_t most_rows = std::size_t{128} * block_rows;
  // Writing stamps whole blocks. What only reads may be costly for each row, as a search is.
  const std::size_t unit = std::ranges::any_of(uses_, &Use::writes) ? block_rows : block_rows / 4;
  std::size_t rows = 0;
  for (const Archetype* archetype : selection().refresh()) {
    rows += archetype->size();
  }
  const std::size_t piece_rows = std::clamp(rows / wanted_pieces / unit * unit, unit, most_rows);
  for (const Archetype* archetype : selection().refresh()) {
    for (const auto& chunk : archetype->chunks()) {
      const auto size = static_cast<std::uint32_t>(whole_chunks_ ? chunk->count : piece_rows);
      for (std::uint32_t row = 0; row < chunk->count; row += size) {
        pieces.push_back({chunk.get(), row, std::min(row + size, chunk->count)});
      }
    }
  }
}

std::vector<Entity> QueryCore::entities() {
  std::vector<Entity> found;
  selection().each_run([&](const Rows& run) {
    found.insert(found.end(), run.chunk->entities + run.begin, run.chunk->entities + run.end);
  });
  if (!std::ranges::is_sorted(found)) {
    std::ranges::sort(found);
  }
  return found;
}

}  // namespace detail

std::vector<Entity> Batch::entities() const {
  return query_ != nullptr ? query_->entities() : std::vector(list_.begin(), list_.end());
}

}  // namespace orrery
