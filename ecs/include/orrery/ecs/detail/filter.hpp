// The terms of filter.hpp as lists of ids, and what it means for two uses of a component to clash.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/filter.hpp>

namespace orrery::detail {

struct Filter {
  using Ids = std::vector<ComponentId>;

  struct SharedValue {
    ComponentId component;
    std::string packed;

    bool operator==(const SharedValue&) const = default;
  };

  // These choose archetypes.
  Ids has{};
  Ids lacks{};
  Ids including{};
  std::vector<SharedValue> shared{};

  // These choose rows too.
  Ids on{};
  /// Off, if the entity has it at all.
  Ids off{};
  /// Taken as a value, and so wanted on unless it is also in `on_or_off` or `off`.
  Ids taken{};
  Ids on_or_off{};
  std::vector<Ids> any{};
  std::vector<Ids> written{};

  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, With<Ts...> /*term*/) {
    (require(registry, component_type<Ts>, on), ...);
  }
  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, Without<Ts...> /*term*/) {
    ((component_type<Ts>.enableable ? off : lacks).push_back(registry.id_of(component_type<Ts>)),
     ...);
  }
  template <class... Ts>
  void add(Registry& registry, WithAny<Ts...> /*term*/) {
    any.push_back({registry.id_of(component_type<Ts>)...});
  }
  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, WithDisabled<Ts...> /*term*/) {
    (require(registry, component_type<Ts>, off), ...);
  }
  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, WithPresent<Ts...> /*term*/) {
    (require(registry, component_type<Ts>, on_or_off), ...);
  }
  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, Including<Ts...> /*term*/) {
    (including.push_back(registry.id_of(component_type<Ts>)), ...);
  }
  template <class... Ts>
  void add(Registry& registry, Written<Ts...> /*term*/) {
    written.push_back({registry.id_of(component_type<Ts>)...});
  }

  /// Requires the component, and adds it to `state` if it is enableable.
  ComponentId require(Registry& registry, const ComponentType& type, Ids& state);
  /// Works out what the terms mean together: `taken` moves to `on`, and hidden entities to `lacks`.
  void settle();

  /// The components whose bits or versions it reads.
  [[nodiscard]] Ids inspected(const Registry& registry) const;
  /// True if no archetype can pass both. Switches do not count: their rows share blocks.
  [[nodiscard]] bool excludes(const Filter& other) const;
  [[nodiscard]] bool contradicts_itself() const;
  bool operator==(const Filter&) const = default;
};

template <class T>
concept FilterTerm = requires(Filter filter, Registry& registry) { filter.add(registry, T{}); };

template <FilterTerm... Terms>
Filter make_filter([[maybe_unused]] Registry& registry) {
  Filter filter;
  (filter.add(registry, Terms{}), ...);
  return filter;
}

/// One use of something by a system or a job.
struct Access {
  /// A component's type, or else the identity of a list or an index.
  const void* what = nullptr;
  /// The component's name. It is empty for anything else.
  std::string_view name;
  bool writes = false;
  Filter rows{};

  [[nodiscard]] bool conflicts_with(const Access& other) const {
    return what == other.what && (writes || other.writes) && !rows.excludes(other.rows);
  }
};

/// The first of `a` that conflicts with one of `b`, or null.
const Access* find_conflict(std::span<const Access> a, std::span<const Access> b);

}  // namespace orrery::detail
