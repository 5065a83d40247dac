#include "scene/layout_reader.hpp"

#include <algorithm>

#include <orrery/ecs/world.hpp>

#include "scene/component_reader.hpp"

namespace orrery::server {
namespace {

// Far enough from the end of float that adding a few of them is finite too.
constexpr double farthest = 1e30;

struct Centre : Vec3 {};
ORRERY_STRUCT(Centre, field(x, minimum(-farthest), maximum(farthest)),
              field(y, minimum(-farthest), maximum(farthest)),
              field(z, minimum(-farthest), maximum(farthest)));

struct Area : Vec3 {};
ORRERY_STRUCT(Area, field(x, minimum(0), maximum(farthest)),
              field(y, minimum(0), maximum(farthest)), field(z, minimum(0), maximum(farthest)));

struct Grid {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
  float spacing = 1;
};
ORRERY_STRUCT(Grid, field(x, maximum(World::max_entities)), field(y, maximum(World::max_entities)),
              field(z, maximum(World::max_entities)),
              field(spacing, minimum(0), maximum(farthest)));

struct Stack {
  std::uint32_t x = 1;
  std::uint32_t z = 1;
  Area spacing{{1, 1, 1}};
  bool taper = false;
};
ORRERY_STRUCT(Stack, field(x, maximum(World::max_entities)), field(z, maximum(World::max_entities)),
              field(spacing), field(taper));

struct Circle {
  float radius = 1;
  bool random = false;
};
ORRERY_STRUCT(Circle, field(radius, minimum(0), maximum(farthest)), field(random));

template <class T>
T read_key(const Document& document, const toml::table& spawner, std::string_view key) {
  ComponentType type = detail::describe_component<T>();
  type.name = key;
  std::vector<std::byte> bytes = default_bytes(type);
  if (const toml::node* node = spawner.get(key)) {
    read_component(document, *node, type, {}, bytes);
  }
  return detail::load<T>(bytes.data());
}

Layout read_grid(const Document& document, const toml::table& spawner) {
  const auto grid = read_key<Grid>(document, spawner, "grid");
  if (const toml::node* count = spawner.get("count")) {
    document.fail(count->source(), "a spawner with a grid has no count: it fills the grid");
  }
  const std::size_t layer = std::size_t{grid.x} * grid.y;
  if (grid.z != 0 && layer > World::max_entities / grid.z) {
    document.fail(spawner.get("grid")->source(), "this grid has more cells than the limit of " +
                                                     std::to_string(World::max_entities) +
                                                     " entities");
  }
  return {.kind = Layout::Kind::grid,
          .count = layer * grid.z,
          .size = Vec3{1, 1, 1} * grid.spacing,
          .cells = {grid.x, grid.y, grid.z}};
}

Layout read_stack(const Document& document, const toml::table& spawner, std::size_t count) {
  const auto [x, z, spacing, taper] = read_key<Stack>(document, spawner, "stack");
  std::size_t room = 0;
  for (std::size_t layer = 0; layer < std::min(x, z) && room < count; ++layer) {
    room += taper ? (x - layer) * (z - layer) : count;
  }
  if (room < count) {
    document.fail(spawner.get("stack")->source(), "this stack has room for only " +
                                                      std::to_string(room) + " of the " +
                                                      std::to_string(count));
  }
  return {.kind = Layout::Kind::stack,
          .count = count,
          .size = spacing,
          .cells = {x, 1, z},
          .taper = taper};
}

}  // namespace

Layout read_layout(const Document& document, const toml::table& spawner) {
  const bool area = spawner.contains("random_area");
  const bool grid = spawner.contains("grid");
  const bool circle = spawner.contains("circle");
  const bool stack = spawner.contains("stack");
  if (std::ranges::count(std::array{area, grid, stack, circle}, true) > 1) {
    document.fail(spawner.source(),
                  "a spawner may have only one of random_area, grid, stack and circle");
  }
  Layout layout;
  if (grid) {
    layout = read_grid(document, spawner);
  } else {
    layout.count = static_cast<std::size_t>(document.integer(
        document.required(spawner, "a spawner", "count"), "count", 0, World::max_entities));
  }
  if (area) {
    layout.kind = Layout::Kind::random_area;
    layout.size = read_key<Area>(document, spawner, "random_area");
  } else if (stack) {
    layout = read_stack(document, spawner, layout.count);
  } else if (circle) {
    const auto [radius, random] = read_key<Circle>(document, spawner, "circle");
    layout.kind = random ? Layout::Kind::random_circle : Layout::Kind::circle;
    layout.radius = radius;
  }
  layout.centre = read_key<Centre>(document, spawner, "centre");
  return layout;
}

}  // namespace orrery::server
