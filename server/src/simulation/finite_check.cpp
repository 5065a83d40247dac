#include "simulation/finite_check.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <orrery/ecs/detail/probe.hpp>
#include <orrery/ecs/detail/system_failure.hpp>

namespace orrery::server {
namespace {

bool is_float(const detail::Leaf& leaf) {
  return leaf.type->kind == FieldKind::float32 || leaf.type->kind == FieldKind::float64;
}

double float_at(const detail::Leaf& leaf, const std::byte* value) {
  return leaf.type->kind == FieldKind::float32 ? detail::load<float>(value + leaf.offset)
                                               : detail::load<double>(value + leaf.offset);
}

/// As in "nan to Position.x", or empty.
std::string describe_not_finite(const ComponentType& type, std::span<const detail::Leaf> leaves,
                                detail::Elements elements) {
  const auto* defaults = static_cast<const std::byte*>(type.default_value);
  for (std::size_t index = 0; index < elements.count; ++index) {
    for (const detail::Leaf& leaf : leaves) {
      const double value =
          is_float(leaf) ? float_at(leaf, elements.bytes + (index * type.size)) : 0;
      if (!std::isfinite(value) && value != float_at(leaf, defaults)) {
        return fmt::format("{} to {}{}.{}", std::isnan(value) ? "a NaN" : "an infinity", type.name,
                           type.buffer ? fmt::format("[{}]", index) : "", leaf.path);
      }
    }
  }
  return {};
}

}  // namespace

FiniteCheck::FiniteCheck(World& world) : world_(&world) {
  auto& probe = world.extension<detail::Probe>();
  const auto blame_system = [this](std::string_view system, const std::string& how) {
    if (const std::optional<Finding> found = find_anywhere()) {
      throw detail::SystemFailure(system, "wrote " + found->what + how, world_->time().tick,
                                  found->entity);
    }
  };
  probe.ran = [this, blame_system](std::string_view system,
                                   std::span<const detail::Access> accesses, bool anything) {
    anything ? blame_system(system, "") : check_system(system, accesses);
  };
  probe.played = [blame_system](std::string_view system) {
    blame_system(system, " with a command");
  };
  probe.changed = [this](std::string_view cause) {
    if (const std::optional<Finding> found = find_anywhere()) {
      throw Error(fmt::format("{} wrote {} (at tick {}, on entity {})", cause, found->what,
                              world_->time().tick, found->entity.id()));
    }
  };
  probe.changed("what came before this run");
}

void FiniteCheck::check_system(std::string_view system,
                               std::span<const detail::Access> accesses) const {
  for (const detail::Access& access : accesses) {
    if (!access.writes || access.name.empty()) {
      continue;
    }
    const auto& type = *static_cast<const ComponentType*>(access.what);
    if (const auto found = find(world_->storage().registry().find(type), access.rows)) {
      throw detail::SystemFailure(system, "wrote " + found->what, world_->time().tick,
                                  found->entity);
    }
  }
}

std::optional<FiniteCheck::Finding> FiniteCheck::find_anywhere() {
  const detail::Storage& storage = world_->storage();
  for (const ComponentType* type : storage.registry().types()) {
    // The world works that one out, from others that are checked.
    const detail::ComponentId component = storage.registry().find(*type);
    if (auto found =
            component != detail::built_in::local_to_world ? find(component, {}) : std::nullopt) {
      return found;
    }
  }
  unchecked_version_ = storage.version() + 1;
  return std::nullopt;
}

std::optional<FiniteCheck::Finding> FiniteCheck::find(detail::ComponentId component,
                                                      const detail::Filter& rows) const {
  const detail::Storage& storage = world_->storage();
  const ComponentType& type = *storage.registry().types()[component];
  const std::span<const detail::Leaf> leaves = storage.registry().leaves(component);
  std::optional<Finding> first;
  const auto look_at = [&](detail::Location where) {
    const Entity entity = where.chunk->entities[where.row];
    if (std::string what = describe_not_finite(type, leaves, where.elements(component));
        !what.empty() && (!first || entity < first->entity)) {
      first = {entity, std::move(what)};
    }
  };
  if (std::ranges::none_of(leaves, is_float)) {
    return first;
  }
  for (const auto& archetype : storage.archetypes()) {
    const auto has = [&](detail::ComponentId id) { return archetype->has(id); };
    if (!has(component) || !std::ranges::all_of(rows.has, has) ||
        std::ranges::any_of(rows.lacks, has)) {
      continue;
    }
    const std::uint16_t column = archetype->column_of(component);
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; ++row) {
        if (chunk->versions(column, row).any >= unchecked_version_) {
          look_at({chunk.get(), row});
        } else {
          row += detail::block_rows - 1;
        }
      }
    }
  }
  return first;
}

}  // namespace orrery::server
