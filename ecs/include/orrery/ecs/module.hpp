// A set of components and systems. This header is all that a simulation's source file needs.
//
// A system is a plain function, and its parameter types say what it reads and writes:
//
//   void move(Position& position, const Velocity& velocity, const Time& time) {
//     position += velocity * time.dt;
//   }
//   void install(Module& module) { module.system<move>("move").after("steer"); }
//
// If it takes a component, Entity, With or Without, it runs for each matching entity, on all
// threads. Otherwise it runs once per tick. It must do no I/O and keep no state of its own.
#pragma once

#include <string_view>
#include <vector>

#include <orrery/ecs/detail/typed_system.hpp>

namespace orrery {

class Module {
 public:
  /// Orders a system among the others. Systems with no constraint between them take effect in the
  /// order in which they were added.
  class Order {
   public:
    Order& after(std::string_view system);
    Order& before(std::string_view system);

   private:
    friend Module;
    Order(Module& module, std::size_t system) : module_(&module), system_(system) {}
    Module* module_;
    std::size_t system_;
  };

  /// Makes components known by name. Those in a system's parameters are known already.
  template <Component... Ts>
  void components() {
    (components_.push_back(&component_type<Ts>), ...);
  }

  /// The name also keys the system's random numbers.
  template <auto Function>
  Order system(std::string_view name) {
    return add(name, detail::factory_for<Function>(+Function));
  }

 private:
  friend class Schedule;

  Order add(std::string_view name, detail::SystemFactory make);

  std::vector<const ComponentType*> components_;
  std::vector<detail::SystemDefinition> systems_;
};

}  // namespace orrery
