// A set of components, systems and bakers. This header is all that a simulation's source needs.
//
// A system is a plain function, and its parameter types say what it reads and writes:
//
//   void move(Position& position, const Velocity& velocity, const Time& time) {
//     position += velocity * time.dt;
//   }
//   void install(Module& module) { module.system<move>("move").after("steer"); }
//
// If it takes a component, Entity or a filter, it runs for each matching entity, on all threads,
// and if it takes spans, for each run of them. Otherwise it runs once per tick. It must do no I/O
// and keep no state of its own.
#pragma once

#include <string_view>
#include <vector>

#include <orrery/ecs/baker.hpp>
#include <orrery/ecs/detail/module_contents.hpp>
#include <orrery/ecs/detail/typed_system.hpp>

namespace orrery {

class Module {
 public:
  /// The settings of a system or a group. It is valid until an entry is removed.
  ///
  /// The members of a group take effect in the order in which they were added, except where these
  /// say otherwise. A constraint must name another member of the same group, and of the same rank.
  class Entry {
   public:
    /// "Initialization", "Simulation" (the default), "Presentation", or a group of one's own.
    Entry& in(std::string_view group);
    Entry& after(std::string_view other);
    Entry& before(std::string_view other);
    // Ranks it ahead of, or behind, the members that do not say so.
    Entry& first();
    Entry& last();
    /// Forgets its constraints and its rank.
    Entry& unordered();

    /// It runs when the tick is a multiple of this, with a `dt` that much longer. Periods multiply.
    Entry& every(unsigned ticks);
    /// It runs only in the ticks for which this is true. That is asked as "Initialization",
    /// "Simulation" or "Presentation" begins, and must depend on the world alone.
    Entry& when(bool (*condition)(const World&));
    Entry& enabled(bool on);

    // A system's hooks, which have the world to themselves.
    /// When a world first gets the system.
    Entry& on_create(void (*hook)(World&));
    /// Before a run, if it is the first, or the first since `on_stop` was due.
    Entry& on_start(void (*hook)(World&));
    /// When a system that was running is switched off, is removed, or misses a requirement.
    Entry& on_stop(void (*hook)(World&));
    /// When it is removed from a schedule.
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

  /// Installs another module, unless it has been installed this way already.
  void use(void (*install)(Module&));

  /// Makes components known by name. Those in a system's parameters are known already.
  template <Component... Ts>
  void components() {
    (contents_.components.push_back(&component_type<Ts>), ...);
  }

  /// The name also keys the system's random numbers, and what the world remembers of its runs.
  template <auto Function>
  Entry system(std::string_view name) {
    return add(name, detail::factory_for<Function>(+Function));
  }

  Entry group(std::string_view name) { return add(name, nullptr); }

  template <auto Function>
  void baker() {
    add_baker<Function>(+Function);
  }

  // These throw Error if no system or group has the name.
  Entry find(std::string_view name);
  /// It also drops the constraints that name it. A group must be empty.
  void remove(std::string_view name);

  /// For Orrery's own layers. Like everything in `detail`, it may change in any release.
  [[nodiscard]] detail::ModuleContents& contents() { return contents_; }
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
