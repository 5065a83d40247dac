#include "schedule/system_order.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

using Rank = SystemDefinition::Rank;

constexpr std::array<std::string_view, 3> phase_names{"Initialization", "Simulation",
                                                      "Presentation"};

bool is_phase(std::string_view name) { return std::ranges::count(phase_names, name) != 0; }

std::string subject(const SystemDefinition& entry) {
  return (entry.make != nullptr ? "system '" : "group '") + entry.name + "'";
}

// Takes each group's members by rank and then in their order of adding, and places each after
// whatever it must follow.
class Sorter {
 public:
  explicit Sorter(std::span<const SystemDefinition> entries)
      : entries_(entries), follows_(entries.size()), placed_(entries.size()) {
    for (const SystemDefinition& entry : entries) {
      if (is_phase(entry.name) || !by_name_.emplace(entry.name, by_name_.size()).second) {
        throw Error("two systems are named '" + entry.name + "': rename one of them");
      }
    }
    for (std::size_t index = 0; index < entries.size(); ++index) {
      check_group(entries[index]);
      members_[entries[index].group].push_back(index);
      for (const std::string& name : entries[index].after) {
        follows_[index].push_back(find_peer(entries[index], name));
      }
      for (const std::string& name : entries[index].before) {
        follows_[find_peer(entries[index], name)].push_back(index);
      }
    }
  }

  std::vector<OrderedSystem> sort() && {
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
      place_members(phase_names[phase], {{}, static_cast<Phase>(phase), 1, {}});
    }
    return std::move(ordered_);
  }

 private:
  /// Positions in the result.
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  void check_group(const SystemDefinition& entry) const {
    const SystemDefinition* inner = &entry;
    for (std::size_t depth = 0; !is_phase(inner->group); ++depth) {
      const auto found = by_name_.find(inner->group);
      if (found == by_name_.end() || entries_[found->second].make != nullptr) {
        throw Error(subject(*inner) + " is in '" + inner->group + "', but no group has that name");
      }
      if (depth == entries_.size()) {
        throw Error("the groups have a cycle: '" + inner->name + "' is in '" + inner->group +
                    "', which is inside it");
      }
      inner = &entries_[found->second];
    }
  }

  [[nodiscard]] std::size_t find_peer(const SystemDefinition& entry,
                                      const std::string& name) const {
    const std::string claim = subject(entry) + " is ordered against '" + name + "', ";
    if (is_phase(name)) {
      throw Error(claim + "which can have no effect: choose its group with in()");
    }
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      throw Error(claim + "but no system has that name");
    }
    const SystemDefinition& other = entries_[found->second];
    if (other.group != entry.group) {
      throw Error(claim + "which can have no effect: one is in '" + entry.group +
                  "' and the other in '" + other.group + "'");
    }
    if (other.rank != entry.rank) {
      throw Error(claim + "which can have no effect: first() and last() already order them");
    }
    return found->second;
  }

  static void follow(OrderedSystem& context, Range earlier) {
    for (std::size_t position = earlier.begin; position < earlier.end; ++position) {
      context.predecessors.push_back(position);
    }
  }

  void place_members(std::string_view group, OrderedSystem context) {
    for (const Rank rank : {Rank::first, Rank::middle, Rank::last}) {
      const std::size_t begin = ordered_.size();
      for (const std::size_t index : members_[group]) {
        if (entries_[index].rank == rank) {
          place(index, context);
        }
      }
      follow(context, {begin, ordered_.size()});
    }
  }

  Range place(std::size_t index, const OrderedSystem& outer) {
    if (const auto range = placed_[index]) {
      return *range;
    }
    const SystemDefinition& entry = entries_[index];
    refuse_cycle(index);
    OrderedSystem own = outer;
    own.nesting.insert(own.nesting.begin(), &entry);
    own.period *= entry.period;
    if (own.period > std::numeric_limits<std::uint32_t>::max()) {
      throw Error(subject(entry) + " would run less often than once in 2^32 ticks");
    }
    path_.push_back(index);
    std::ranges::sort(follows_[index]);
    for (const std::size_t earlier : follows_[index]) {
      follow(own, place(earlier, outer));
    }
    path_.pop_back();

    const std::size_t begin = ordered_.size();
    if (entry.make != nullptr) {
      ordered_.push_back(std::move(own));
    } else {
      place_members(entry.name, std::move(own));
    }
    return placed_[index].emplace(Range{begin, ordered_.size()});
  }

  void refuse_cycle(std::size_t index) const {
    if (auto step = std::ranges::find(path_, index); step != path_.end()) {
      std::string cycle;
      for (; step != path_.end(); ++step) {
        cycle += "'" + entries_[*step].name + "' after ";
      }
      throw Error("the systems' order has a cycle: " + cycle + "'" + entries_[index].name + "'");
    }
  }

  std::span<const SystemDefinition> entries_;
  std::map<std::string_view, std::size_t> by_name_;
  std::map<std::string_view, std::vector<std::size_t>> members_;
  std::vector<std::vector<std::size_t>> follows_;
  std::vector<std::optional<Range>> placed_;
  std::vector<std::size_t> path_;
  std::vector<OrderedSystem> ordered_;
};

}  // namespace

std::vector<OrderedSystem> order_systems(std::span<const SystemDefinition> entries) {
  return Sorter(entries).sort();
}

}  // namespace orrery::detail
