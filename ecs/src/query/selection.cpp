#include <algorithm>
#include <mutex>

#include <orrery/ecs/detail/selection.hpp>

namespace orrery::detail {
namespace {

// The rows of a word that have the component, switched on.
std::uint64_t on_bits(Chunk& chunk, ComponentId component, std::uint32_t row) {
  const std::uint16_t column = chunk.archetype->column_of(component);
  if (column == no_column) {
    return 0;
  }
  return chunk.off_words.empty() ? ~std::uint64_t{0} : ~chunk.off_word(column, row);
}

}  // namespace

Selection::Selection(Storage& storage, Filter filter)
    : storage_(&storage), filter_(std::move(filter)) {
  filter_.settle();
}

// Jobs that share a query may all be the first to find it out of date. That is rare and brief, so
// one lock serves every selection.
void Selection::catch_up() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const ArchetypeGraph& graph = storage_->graph();
  if (epoch_ != graph.epoch()) {
    epoch_ = graph.epoch();
    known_ = 0;
    verdicts_.clear();
    sharers_verdicts_.clear();
    matching_.clear();
  }
  if (filter_.shared.empty()) {
    verdicts_.resize(graph.all().size());
    for (const auto& archetype : graph.all().subspan(known_)) {
      verdicts_[archetype->index()] = judge(*archetype);
      if (matches(*archetype)) {
        matching_.push_back(archetype.get());
      }
    }
  } else {
    const Filter::SharedValue& value = filter_.shared.back();
    const auto sharers = graph.sharing(value.component, value.packed);
    for (auto next = std::ranges::lower_bound(sharers, known_, {}, &Archetype::index);
         next != sharers.end(); ++next) {
      if (const Verdict verdict = judge(**next); verdict != Verdict::no_rows) {
        matching_.push_back(*next);
        sharers_verdicts_.push_back(verdict);
      }
    }
  }
  known_ = graph.all().size();
  std::atomic_ref(revision_).store(graph.revision(), std::memory_order_release);
}

Selection::Verdict Selection::verdict_on_sharer(const Archetype& archetype) const {
  const auto found = std::ranges::lower_bound(matching_, archetype.index(), {}, &Archetype::index);
  return found != matching_.end() && *found == &archetype
             ? sharers_verdicts_[static_cast<std::size_t>(found - matching_.begin())]
             : Verdict::no_rows;
}

Selection::Verdict Selection::judge(const Archetype& archetype) const {
  const auto has = [&](ComponentId component) { return archetype.has(component); };
  const auto has_one = [&](const Filter::Ids& ids) { return std::ranges::any_of(ids, has); };
  const auto has_value = [&](const Filter::SharedValue& value) {
    std::string packed;
    storage_->registry().pack(value.component,
                              archetype.columns()[archetype.column_of(value.component)].constant,
                              packed);
    return packed == value.packed;
  };
  if (!std::ranges::all_of(filter_.has, has) || has_one(filter_.lacks) ||
      !std::ranges::all_of(filter_.any, has_one) ||
      !std::ranges::all_of(filter_.written, has_one) ||
      !std::ranges::all_of(filter_.shared, has_value)) {
    return Verdict::no_rows;
  }
  return has_one(filter_.inspected(storage_->registry())) ? Verdict::some_rows : Verdict::all_rows;
}

std::uint64_t Selection::mask(Chunk& chunk, std::uint32_t row) const {
  const auto is_written = [&](ComponentId component) {
    const std::uint16_t column = chunk.archetype->column_of(component);
    return column != no_column && chunk.versions(column, row).any > written_since_;
  };
  for (const Filter::Ids& ids : filter_.written) {
    if (std::ranges::none_of(ids, is_written)) {
      return 0;
    }
  }
  std::uint64_t bits = ~std::uint64_t{0};
  for (const ComponentId component : filter_.on) {
    bits &= on_bits(chunk, component, row);
  }
  for (const ComponentId component : filter_.off) {
    bits &= ~on_bits(chunk, component, row);
  }
  for (const Filter::Ids& ids : filter_.any) {
    std::uint64_t some = 0;
    for (const ComponentId component : ids) {
      some |= on_bits(chunk, component, row);
    }
    bits &= some;
  }
  return bits;
}

Rows Selection::first_run(const Rows& rows) const {
  // The first row from `row` on whose bit is set, after `flip` has been applied to its word.
  const auto next = [&](std::uint32_t row, std::uint64_t flip) {
    for (; row < rows.end; row += word_rows - (row % word_rows)) {
      if (const std::uint64_t bits = (mask(*rows.chunk, row) ^ flip) >> (row % word_rows)) {
        return std::min(rows.end, row + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    }
    return rows.end;
  };
  const std::uint32_t begin = next(rows.begin, 0);
  if (whole_chunks_ && begin < rows.end) {
    return rows;
  }
  return {rows.chunk, begin, next(begin, ~std::uint64_t{0})};
}

std::size_t Selection::count() {
  std::size_t total = 0;
  each_run([&](const Rows& run) { total += run.end - run.begin; });
  return total;
}

bool Selection::empty() {
  for (const Archetype* archetype : refresh()) {
    for (const auto& chunk : archetype->chunks()) {
      if (matches_all_of(*archetype) ||
          first_run({chunk.get(), 0, chunk->count}).begin < chunk->count) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace orrery::detail
