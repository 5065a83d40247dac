// A set of components, systems and bakers. This header is all that a simulation's source needs.
//
// A system is a plain function, and its parameter types say what it reads and writes:
//
//   void move(Position& position, const Velocity& velocity, const Time& time) {
//     position += velocity * time.dt;
//   }
//   void install(Module& module) { module.system<move>("move").after("steer"); }
//
// A system that takes a component, Entity or a filter runs for each matching entity, on all
// threads. One that takes spans runs for each run of matching entities. Any other runs once per
// tick. A system must do no I/O, and keep no state of its own.
#pragma once

#include <string_view>
#include <vector>

#include <orrery/ecs/baker.hpp>
#include <orrery/ecs/detail/module_contents.hpp>
#include <orrery/ecs/detail/typed_system.hpp>

namespace orrery {

/// Collects a game's components, systems and bakers. An install function fills it, and a Schedule
/// runs it.
class Module {
 public:
  /// The settings of a system or a group, as calls that can be chained. An Entry is valid until any
  /// entry is removed.
  ///
  /// The members of a group take effect in the order in which they were added, except where these
  /// settings say otherwise. `before` and `after` must name another member of the same group, and
  /// of the same rank: `first`, `last` or neither.
  class Entry {
   public:
    /// Puts the entry in a group: "Initialization", "Simulation" (the default), "Presentation", or
    /// one made with Module::group.
    Entry& in(std::string_view group);
    /// Makes the entry take effect after the named system or group.
    Entry& after(std::string_view other);
    /// Makes the entry take effect before the named system or group.
    Entry& before(std::string_view other);
    /// Ranks the entry ahead of the group's members that are not `first`.
    Entry& first();
    /// Ranks the entry behind the group's members that are not `last`.
    Entry& last();
    /// Forgets the entry's `before`, `after`, `first` and `last`.
    Entry& unordered();

    /// Runs the entry only when the tick is a multiple of `ticks`, with a `dt` that many times
    /// longer. The periods of a group and its members multiply. Throws Error for 0.
    Entry& every(unsigned ticks);
    /// Runs the entry only in the ticks for which `condition` returns true. It is called as
    /// "Initialization", "Simulation" or "Presentation" begins, and must depend on the world alone.
    Entry& when(bool (*condition)(const World&));
    /// Sets whether the entry starts switched on, as it does by default. See Schedule::set_enabled.
    Entry& enabled(bool on);

    /// Sets a hook that is called when a world first gets the system. Each of a system's hooks has
    /// the world to itself.
    Entry& on_create(void (*hook)(World&));
    /// Sets a hook that is called before the system's first run, and before its first run after
    /// each stop.
    Entry& on_start(void (*hook)(World&));
    /// Sets a hook that is called when a running system is switched off, is removed, or misses a
    /// Require.
    Entry& on_stop(void (*hook)(World&));
    /// Sets a hook that is called when the system is removed from a schedule.
    Entry& on_destroy(void (*hook)(World&));

   private:
    friend Module;
    Entry(Module& module, std::size_t index) : module_(&module), index_(index) {}
    [[nodiscard]] detail::SystemDefinition& definition() const {
      return module_->contents_.entries[index_];
    }
    Entry& set_hook(detail::Hook detail::SystemDefinition::* which, detail::Hook hook);

    Module* module_;
    std::size_t index_;
  };

  /// Calls another module's install function, unless `use` has called that one already.
  void use(void (*install)(Module&));

  /// Makes components known by name, as scenes and saves need. Those in a system's parameters are
  /// known already.
  template <Component... Ts>
  void components() {
    (contents_.components.push_back(&component_type<Ts>), ...);
  }

  /// Adds a function as a system. The name also keys the system's random numbers, and what the
  /// world remembers of its runs.
  template <auto Function>
  Entry system(std::string_view name) {
    return add(name, detail::factory_for<Function>(+Function));
  }

  /// Adds a group, which systems join with Entry::in, and which is ordered and switched as one.
  Entry group(std::string_view name) { return add(name, nullptr); }

  /// Adds a function as a baker, so that scenes can write the struct that it takes. See baker.hpp.
  template <auto Function>
  void baker() {
    add_baker<Function>(+Function);
  }

  /// Returns the settings of a system or a group. Throws Error if none has the name.
  Entry find(std::string_view name);
  /// Removes a system or an empty group, and the constraints that name it. Throws Error if none has
  /// the name.
  void remove(std::string_view name);

  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] detail::ModuleContents& contents() { return contents_; }
  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] const detail::ModuleContents& contents() const { return contents_; }

 private:
  Entry add(std::string_view name, detail::SystemFactory make);

  template <auto Function, class Result, class Authored, class... Rest>
  void add_baker(Result (* /*signature*/)(const Authored&, Rest...)) {
    static_assert(detail::Declared<Authored> && !Component<Authored>,
                  "a baker takes a struct that is declared with ORRERY_STRUCT");
    if constexpr (!std::is_void_v<Result>) {
      components<Result>();
    }
    contents_.bakers.push_back(
        {&detail::authored_type<Authored>, [](const std::byte* bytes, Baker& baker) {
           if constexpr (std::is_void_v<Result>) {
             Function(detail::load<Authored>(bytes), baker);
           } else {
             baker.add(Function(detail::load<Authored>(bytes)));
           }
         }});
  }

  std::vector<void (*)(Module&)> installed_;
  detail::ModuleContents contents_;
};

}  // namespace orrery
