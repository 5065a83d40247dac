#include "system_order.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

using Graph = std::vector<std::vector<std::size_t>>;

Graph find_predecessors(std::span<const SystemDefinition> systems) {
  std::map<std::string_view, std::size_t> by_name;
  for (const SystemDefinition& system : systems) {
    if (!by_name.emplace(system.name, by_name.size()).second) {
      throw Error("two systems are named '" + system.name + "': rename one of them");
    }
  }
  Graph predecessors(systems.size());
  for (std::size_t index = 0; index < systems.size(); ++index) {
    const auto find = [&](const std::string& name) {
      if (!by_name.contains(name)) {
        throw Error("system '" + systems[index].name + "' is ordered against '" + name +
                    "', but no system has that name");
      }
      return by_name.at(name);
    };
    for (const std::string& name : systems[index].after) {
      predecessors[index].push_back(find(name));
    }
    for (const std::string& name : systems[index].before) {
      predecessors[find(name)].push_back(index);
    }
  }
  for (auto& list : predecessors) {
    std::ranges::sort(list);
  }
  return predecessors;
}

// Takes the systems in their order of adding, and places each after whatever it must follow.
class Sorter {
 public:
  explicit Sorter(std::span<const SystemDefinition> systems)
      : systems_(systems), predecessors_(find_predecessors(systems)), positions_(systems.size()) {}

  std::vector<OrderedSystem> sort() && {
    for (std::size_t index = 0; index < systems_.size(); ++index) {
      place(index);
    }
    return std::move(ordered_);
  }

 private:
  std::size_t place(std::size_t index) {
    if (const auto position = positions_[index]) {
      return *position;
    }
    if (auto step = std::ranges::find(path_, index); step != path_.end()) {
      std::string cycle;
      for (; step != path_.end(); ++step) {
        cycle += "'" + systems_[*step].name + "' after ";
      }
      throw Error("the systems' order has a cycle: " + cycle + "'" + systems_[index].name + "'");
    }
    path_.push_back(index);
    OrderedSystem entry{&systems_[index], {}};
    for (const std::size_t predecessor : predecessors_[index]) {
      entry.predecessors.push_back(place(predecessor));
    }
    path_.pop_back();
    positions_[index] = ordered_.size();
    ordered_.push_back(std::move(entry));
    return ordered_.size() - 1;
  }

  std::span<const SystemDefinition> systems_;
  Graph predecessors_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<std::size_t> path_;
  std::vector<OrderedSystem> ordered_;
};

}  // namespace

std::vector<OrderedSystem> order_systems(std::span<const SystemDefinition> systems) {
  return Sorter(systems).sort();
}

}  // namespace orrery::detail
