#include <orrery/ecs/module.hpp>

namespace orrery {

Module::Order Module::add(std::string_view name, detail::SystemFactory make) {
  systems_.push_back({std::string(name), make, {}, {}});
  return {*this, systems_.size() - 1};
}

Module::Order& Module::Order::after(std::string_view system) {
  module_->systems_[system_].after.emplace_back(system);
  return *this;
}

Module::Order& Module::Order::before(std::string_view system) {
  module_->systems_[system_].before.emplace_back(system);
  return *this;
}

}  // namespace orrery
