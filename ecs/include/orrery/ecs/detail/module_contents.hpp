// What has been added to a Module, as the schedule and the server read it.
#pragma once

#include <utility>
#include <vector>

#include <orrery/ecs/baker.hpp>
#include <orrery/ecs/detail/extension.hpp>
#include <orrery/ecs/detail/system.hpp>

namespace orrery::detail {

struct ModuleContents {
  std::vector<const ComponentType*> components;
  std::vector<SystemDefinition> entries;
  std::vector<BakerDefinition> bakers;
  /// Definitions that only another layer understands, each after the key of its type.
  std::vector<std::pair<const void*, const void*>> attachments;

  /// The definition must outlive the module.
  template <class T>
  void attach(const T& definition) {
    attachments.emplace_back(&key_of<T>, &definition);
  }

  template <class T>
  [[nodiscard]] std::vector<const T*> attached() const {
    std::vector<const T*> definitions;
    for (const auto& [key, definition] : attachments) {
      if (key == &key_of<T>) {
        definitions.push_back(static_cast<const T*>(definition));
      }
    }
    return definitions;
  }
};

}  // namespace orrery::detail
