// A world as a plain map, which shares no code with the storage. It follows the documented rules in
// the most direct way, ids included.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ecs/kinds.hpp"

namespace orrery::test {

struct Modelled {
  std::optional<int> count{};
  std::optional<int> team{};
  std::optional<int> shield{};
  bool shield_on = true;
  std::optional<int> lease{};
  std::optional<Entity> leader{};
  std::optional<std::vector<Stop>> stops{};
  std::optional<Entity> parent{};
  std::vector<Entity> linked{};
  bool destroyed = false;

  bool operator==(const Modelled&) const = default;
};

class Model {
 public:
  std::map<Entity, Modelled> entities;

  Entity create() {
    Entity id(next_index_, 1);
    if (free_.empty()) {
      ++next_index_;
    } else {
      id = free_.back();
      free_.pop_back();
    }
    entities[id] = {};
    return id;
  }

  Entity instantiate(Entity original) {
    std::map<Entity, Entity> copies;
    for (const Entity member : group(original)) {
      copies[member] = create();
    }
    const auto remap = [&](Entity& entity) {
      entity = copies.contains(entity) ? copies[entity] : entity;
    };
    for (const auto& [member, id] : copies) {
      Modelled& copy = entities[id] = entities[member];
      copy.lease.reset();
      std::ranges::for_each(copy.linked, remap);
      for (std::optional<Entity>* reference : {&copy.leader, &copy.parent}) {
        if (*reference) {
          remap(**reference);
        }
      }
      for (std::size_t index = 0; copy.stops && index < copy.stops->size(); ++index) {
        remap((*copy.stops)[index].guard);
      }
    }
    return copies.empty() ? Entity{} : copies[original];
  }

  void destroy(Entity entity) {
    std::vector<Entity> members = group(entity);
    members.resize(std::max<std::size_t>(members.size(), 1), entity);
    for (; !members.empty(); members.pop_back()) {
      destroy_alone(members.back());
    }
  }

  void remove_lease(Entity entity) {
    if (entities[entity].lease.reset(); entities[entity].destroyed) {
      destroy_alone(entity);
    }
  }

  bool set_parent(Entity entity, Entity parent) {
    if (!entities.contains(parent) || entities[parent].destroyed) {
      return false;
    }
    for (Entity above = parent; above; above = entities[above].parent.value_or(Entity{})) {
      if (above == entity) {
        return false;
      }
    }
    entities[entity].parent = parent;
    return true;
  }

 private:
  std::vector<Entity> group(Entity root) {
    std::vector<Entity> members;
    std::vector<Entity> named{root};
    for (std::size_t next = 0; next < named.size(); ++next) {
      const auto found = entities.find(named[next]);
      if (found != entities.end() && !found->second.destroyed &&
          std::ranges::count(members, found->first) == 0) {
        members.push_back(found->first);
        std::ranges::copy(found->second.linked, std::back_inserter(named));
      }
    }
    return members;
  }

  void destroy_alone(Entity entity) {
    for (auto& [id, other] : entities) {
      if (other.parent == entity) {
        other.parent.reset();
      }
    }
    if (const std::optional<int> lease = entities[entity].lease) {
      entities[entity] = {.lease = lease, .destroyed = true};
    } else {
      entities.erase(entity);
      free_.emplace_back(entity.index(), entity.generation() + 1);
    }
  }

  std::uint32_t next_index_ = 0;
  std::vector<Entity> free_;
};

}  // namespace orrery::test
