// A filter at work: the cached list of archetypes that pass it, and the rows that do within them.
// Each archetype is tested once, so iterating costs nothing for the entities that do not match.
#pragma once

#include <atomic>
#include <bit>
#include <span>
#include <vector>

#include <orrery/ecs/detail/filter.hpp>
#include <orrery/ecs/detail/storage.hpp>

namespace orrery::detail {

/// It skips prefabs and disabled entities unless the filter asks for them, and must not outlive
/// its storage. Any number of threads may use it while the world's structure does not change.
class Selection {
 public:
  Selection(Storage& storage, Filter filter);

  /// Takes in the archetypes made or freed since the last call, and returns all that match.
  std::span<Archetype* const> refresh() {
    if (std::atomic_ref(revision_).load(std::memory_order_acquire) !=
        storage_->graph().revision()) {
      catch_up();
    }
    return matching_;
  }

  // For these, the archetype must have existed at the last refresh.
  [[nodiscard]] bool matches(const Archetype& archetype) const {
    return verdict_on(archetype) != Verdict::no_rows;
  }
  [[nodiscard]] bool matches_all_of(const Archetype& archetype) const {
    return verdict_on(archetype) == Verdict::all_rows;
  }
  [[nodiscard]] bool matches(Location where) const {
    const Verdict verdict = verdict_on(*where.chunk->archetype);
    return verdict == Verdict::all_rows ||
           (verdict == Verdict::some_rows &&
            (mask(*where.chunk, where.row) >> (where.row % word_rows) & 1U) != 0);
  }

  /// The chunk is null unless the entity is alive and matches.
  [[nodiscard]] Location locate(Entity entity) const {
    const Location where = storage_->entities().locate(entity);
    return where.chunk != nullptr && matches(where) ? where : Location{};
  }

  /// Calls `visit` with each longest run of matching rows among those of a matching archetype.
  template <class Visitor>
  void each_run(const Rows& rows, const Visitor& visit) const {
    const bool whole = verdict_on(*rows.chunk->archetype) == Verdict::all_rows;
    Rows run = whole ? rows : first_run(rows);
    for (; run.begin < rows.end; run = first_run({rows.chunk, run.end, rows.end})) {
      visit(run);
    }
  }

  /// The same, over the whole world.
  template <class Visitor>
  void each_run(const Visitor& visit) {
    for (const Archetype* archetype : refresh()) {
      for (const auto& chunk : archetype->chunks()) {
        each_run({chunk.get(), 0, chunk->count}, visit);
      }
    }
  }

  [[nodiscard]] std::size_t count();
  [[nodiscard]] bool empty();

  /// The change filter passes blocks whose version is above this.
  void set_written_since(std::uint64_t version) { written_since_ = version; }

  /// From now on a run is a whole chunk, if any of its rows passes.
  void keep_chunks_whole() { whole_chunks_ = true; }

  [[nodiscard]] const Filter& filter() const { return filter_; }
  [[nodiscard]] Storage& storage() const { return *storage_; }

 private:
  enum class Verdict : std::uint8_t { no_rows, some_rows, all_rows };

  [[nodiscard]] Verdict verdict_on(const Archetype& archetype) const {
    return archetype.index() < verdicts_.size() ? verdicts_[archetype.index()]
                                                : verdict_on_sharer(archetype);
  }
  [[nodiscard]] Verdict verdict_on_sharer(const Archetype& archetype) const;
  void catch_up();
  [[nodiscard]] Verdict judge(const Archetype& archetype) const;
  /// A bit for each row of the word that holds `row`.
  [[nodiscard]] std::uint64_t mask(Chunk& chunk, std::uint32_t row) const;
  /// It begins at `rows.end` if there is none.
  [[nodiscard]] Rows first_run(const Rows& rows) const;

  Storage* storage_;
  Filter filter_;
  /// How many of the world's archetypes have been considered.
  std::size_t known_ = 0;
  /// By archetype. A filter on a shared value leaves it empty, and has a verdict for each match
  /// instead, so that it costs nothing for the archetypes of other values.
  std::vector<Verdict> verdicts_;
  std::vector<Verdict> sharers_verdicts_;
  /// In the order of their indices.
  std::vector<Archetype*> matching_;
  std::uint64_t revision_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint64_t written_since_ = 0;
  bool whole_chunks_ = false;
};

/// Typed access to one component's array in a chunk. T is const for reading.
template <class T>
struct ColumnCursor {
  static constexpr const ComponentType& type = component_type<std::remove_const_t<T>>;
  static constexpr bool one_value = type.shared || type.per_chunk || type.size == 0;

  ColumnCursor(const Chunk& chunk, ComponentId component)
      : array(reinterpret_cast<T*>(chunk.by_component[component])) {}

  T& operator()(std::size_t row) const { return array[one_value ? 0 : row]; }

  T* array;
};

}  // namespace orrery::detail
