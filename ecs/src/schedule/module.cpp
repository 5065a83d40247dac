#include <algorithm>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/module.hpp>

namespace orrery {

using detail::SystemDefinition;

void Module::use(void (*install)(Module&)) {
  if (std::ranges::find(installed_, install) == installed_.end()) {
    installed_.push_back(install);
    install(*this);
  }
}

Module::Entry Module::add(std::string_view name, detail::SystemFactory make) {
  contents_.entries.push_back({.name = std::string(name), .make = make});
  return {*this, contents_.entries.size() - 1};
}

Module::Entry Module::find(std::string_view name) {
  const auto found = std::ranges::find(contents_.entries, name, &SystemDefinition::name);
  if (found == contents_.entries.end()) {
    throw Error("no system or group is named '" + std::string(name) + "'");
  }
  return {*this, static_cast<std::size_t>(found - contents_.entries.begin())};
}

void Module::remove(std::string_view name) {
  const std::size_t index = find(name).index_;
  const auto member = std::ranges::find(contents_.entries, name, &SystemDefinition::group);
  if (member != contents_.entries.end()) {
    throw Error("group '" + std::string(name) + "' cannot be removed while it has '" +
                member->name + "'");
  }
  for (SystemDefinition& entry : contents_.entries) {
    std::erase(entry.after, name);
    std::erase(entry.before, name);
  }
  contents_.entries.erase(contents_.entries.begin() + static_cast<std::ptrdiff_t>(index));
}

Module::Entry& Module::Entry::in(std::string_view group) {
  definition().group = group;
  return *this;
}

Module::Entry& Module::Entry::after(std::string_view other) {
  definition().after.emplace_back(other);
  return *this;
}

Module::Entry& Module::Entry::before(std::string_view other) {
  definition().before.emplace_back(other);
  return *this;
}

Module::Entry& Module::Entry::first() {
  definition().rank = SystemDefinition::Rank::first;
  return *this;
}

Module::Entry& Module::Entry::last() {
  definition().rank = SystemDefinition::Rank::last;
  return *this;
}

Module::Entry& Module::Entry::unordered() {
  definition().after.clear();
  definition().before.clear();
  definition().rank = SystemDefinition::Rank::middle;
  return *this;
}

Module::Entry& Module::Entry::every(unsigned ticks) {
  if (ticks == 0) {
    throw Error("'" + definition().name + "' cannot run every 0 ticks");
  }
  definition().period = ticks;
  return *this;
}

Module::Entry& Module::Entry::when(bool (*condition)(const World&)) {
  definition().condition = condition;
  return *this;
}

Module::Entry& Module::Entry::enabled(bool on) {
  definition().enabled = on;
  return *this;
}

Module::Entry& Module::Entry::on_create(void (*hook)(World&)) {
  return set_hook(&SystemDefinition::on_create, hook);
}

Module::Entry& Module::Entry::on_start(void (*hook)(World&)) {
  return set_hook(&SystemDefinition::on_start, hook);
}

Module::Entry& Module::Entry::on_stop(void (*hook)(World&)) {
  return set_hook(&SystemDefinition::on_stop, hook);
}

Module::Entry& Module::Entry::on_destroy(void (*hook)(World&)) {
  return set_hook(&SystemDefinition::on_destroy, hook);
}

Module::Entry& Module::Entry::set_hook(detail::Hook SystemDefinition::* which, detail::Hook hook) {
  if (definition().make == nullptr) {
    throw Error("'" + definition().name + "' is a group, and only a system has hooks");
  }
  definition().*which = hook;
  return *this;
}

}  // namespace orrery
