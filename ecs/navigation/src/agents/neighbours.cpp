#include "agents/neighbours.hpp"

#include <numeric>

#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/prefetch.hpp>

#include "agents/lanes.hpp"

namespace orrery::navigation::detail {
namespace {

/// Of a cell with more, as when an army is spawned at one point, each agent sees only so many.
constexpr std::uint32_t most_seen_in_cell = Nearest::batch;

bool is_seen(const Body& body) { return body.kind >= Body::Kind::walking; }

}  // namespace

// Each one's place is the number that come before it, which takes no branch to count.
void Nearest::choose() {
  std::fill_n(&gaps_[offered_], 4, infinity);
  std::fill_n(&indices_[offered_], 4, 0);
  for (std::size_t own = 0; own < offered_; ++own) {
    Int4 before{};
    for (std::size_t first = 0; first < offered_; first += 4) {
      const auto gaps = load_lanes<Float4>(&gaps_[first]);
      const auto indices = load_lanes<Int4>(&indices_[first]);
      before -= (gaps < gaps_[own]) | ((gaps == gaps_[own]) & (indices < indices_[own]));
    }
    const std::int32_t place = before[0] + before[1] + before[2] + before[3];
    list_[std::min(static_cast<std::size_t>(place), capacity)] = {bodies_[own], gaps_[own]};
  }
  const std::size_t kept = std::min(std::exchange(offered_, 0), capacity);
  for (const Neighbour& neighbour : std::span(list_).first(kept)) {
    offer(*neighbour.body, neighbour.gap, true);
  }
}

struct NeighbourGrid::Search {
  const Body* body;
  float sight;
  float storey;
  /// No centre further than this matters.
  float range;
  Nearest* nearest;
};

void NeighbourGrid::lay_out(const StepContext& step) {
  std::uint64_t sights = 0;
  std::uint64_t seen = 0;
  for (const Findings& findings : step.findings) {
    sights += findings.sights;
    seen += findings.seen;
  }
  const std::uint64_t centimetres = sights / std::max<std::uint64_t>(seen, 1);
  const float sight = static_cast<float>(centimetres) / 100;
  const float side = std::max(sight / 2, 0.1F);
  large_radius_ = side;
  const auto bits = static_cast<unsigned>(std::bit_width(std::max<std::uint64_t>(seen, 511)));
  // An odd stride keeps rows that are a power of two apart from meeting.
  levels_[0] = {1 / side, (1U << (bits / 2 + 1)) - 19, (1U << (bits + 1)) - 1, 0, 0};
  levels_[1] = {1 / (8 * side), 29, 1023, levels_[0].mask + 1, 0};
}

void NeighbourGrid::build(const StepContext& step) {
  lay_out(step);
  const std::uint32_t unseen = levels_[1].first + levels_[1].mask + 1;
  cells_.clear();
  sources_.clear();
  for (const Piece& piece : step.pieces) {
    for (std::uint32_t index = piece.first; index < piece.first + piece.bodies; ++index) {
      const Body& body = step.bodies[index];
      Level& level = levels_[body.radius > large_radius_ ? 1 : 0];
      level.largest_radius = std::max(level.largest_radius, is_seen(body) ? body.radius : 0);
      const std::uint32_t cell =
          level.cell_of(level.line_of(body.position.x), level.line_of(body.position.y));
      cells_.push_back(is_seen(body) ? cell : unseen);
      sources_.push_back(index);
    }
  }
  const std::size_t count = sources_.size();
  order_.resize(count);
  sorted_.resize(count);
  positions_.resize(count);
  starts_.assign(unseen + 3, 0);
  bool crowded = false;
  for (const std::uint32_t cell : cells_) {
    crowded |= ++starts_[cell + 2] > most_seen_in_cell && cell != unseen;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t index = 0; index < count; ++index) {
    order_[starts_[cells_[index] + 1]++] = sources_[index];
  }
  for (std::uint32_t cell = 0; crowded && cell < unseen; ++cell) {
    if (starts_[cell + 1] - starts_[cell] > most_seen_in_cell) {
      std::ranges::sort(order_.begin() + starts_[cell], order_.begin() + starts_[cell + 1], {},
                        [&](std::uint32_t index) { return step.bodies[index].index; });
    }
  }

  constexpr std::size_t job_size = 2048;
  step.pool->parallel_for((count + job_size - 1) / job_size,
                          [&](std::size_t job, unsigned /*lane*/) {
                            const std::size_t end = std::min((job + 1) * job_size, count);
                            for (std::size_t place = job * job_size; place < end; ++place) {
                              core::prefetch(&step.bodies[order_[std::min(place + 12, end - 1)]]);
                              sorted_[place] = step.bodies[order_[place]];
                              positions_[place] = sorted_[place].position;
                            }
                          });
}

void NeighbourGrid::find(const Body& body, float sight, float storey, Nearest& nearest) const {
  for (const Level& level : levels_) {
    if (level.largest_radius > 0) {
      find_in(level, {&body, sight, storey, sight + body.radius + level.largest_radius, &nearest});
    }
  }
  nearest.choose();
}

void NeighbourGrid::find_in(const Level& level, const Search& search) const {
  const Vec2 position = search.body->position;
  const std::uint32_t left = level.line_of(position.x - search.range);
  const std::uint32_t top = level.line_of(position.y - search.range);
  std::uint32_t columns = level.line_of(position.x + search.range) - left + 1;
  std::uint32_t rows = level.line_of(position.y + search.range) - top + 1;
  if (columns > level.stride || rows > level.mask / level.stride) {
    // It would meet some cells twice, so it takes each once.
    columns = level.mask + 1;
    rows = 1;
  }
  for (std::uint32_t z = top; z != top + rows; ++z) {
    const std::uint32_t first = level.cell_of(left, z);
    const std::uint32_t last = level.cell_of(left + columns - 1, z);
    if (first <= last && starts_[last + 1] - starts_[first] <= most_seen_in_cell) [[likely]] {
      scan(starts_[first], starts_[last + 1], search);
      continue;
    }
    for (std::uint32_t x = left; x != left + columns; ++x) {
      const std::uint32_t cell = level.cell_of(x, z);
      const std::uint32_t count = starts_[cell + 1] - starts_[cell];
      const std::uint32_t seen = std::min(count, most_seen_in_cell);
      const std::uint32_t begin = starts_[cell] + (search.body->index % (count - seen + 1));
      scan(begin, begin + seen, search);
    }
  }
}

void NeighbourGrid::scan(std::uint32_t begin, std::uint32_t end, const Search& search) const {
  const Body& own = *search.body;
  std::array<std::uint32_t, most_seen_in_cell + 1> near;
  std::size_t count = 0;
  for (std::uint32_t index = begin; index != end; ++index) {
    near[count] = index;
    count += distance_squared(own.position, positions_[index]) < squared(search.range) ? 1U : 0U;
  }
  search.nearest->make_room();
  for (const std::uint32_t index : std::span(near).first(count)) {
    const Body& other = sorted_[index];
    const float gap = distance(own.position, other.position) - own.radius - other.radius;
    search.nearest->offer(other, gap,
                          core::all_hold(&other != &own, gap < search.sight,
                                         std::abs(other.height - own.height) < search.storey));
  }
}

}  // namespace orrery::navigation::detail
