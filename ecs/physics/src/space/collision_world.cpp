#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/resource.hpp>
#include <orrery/physics/collision_world.hpp>

#include "space/search.hpp"
#include "space/space.hpp"
#include "space/validation.hpp"

namespace orrery::physics {
namespace {

bool is_searchable(const Vec3& place) { return detail::within(place, 100 * detail::max_position); }

detail::Part probe_of(const detail::Space& space, const PlacedShape& shape) {
  try {
    const detail::Part part = detail::part_of(shape.collider, {1, 1, 1}, space.assets_for(nullptr));
    if (part.mesh != nullptr) {
      throw Error("it must be a box, a sphere, a capsule or a hull");
    }
    return part;
  } catch (const Error& error) {
    throw Error(std::string("a query's shape will not do: ") + error.what());
  }
}

detail::Pose pose_of(const PlacedShape& shape) {
  return {shape.position, normalize_or(shape.rotation)};
}

using orrery::detail::Past;

bool passes(const detail::Proxy& proxy, const QueryFilter& filter) {
  return (proxy.layers & filter.mask) != 0 && proxy.entity != filter.ignore;
}

template <class Measure>
float measure_one(const Measure& measure, const Aabb& box) {
  detail::FourBoxes boxes{};
  boxes.low.set(0, box.low);
  boxes.high.set(0, box.high);
  return measure(boxes)[0];
}

// The same as each_candidate, for those that are rewound. Each is shown as a copy, where it was.
template <class Search, class Visit>
void each_rewound(const detail::Space& space, const Past& past, const Search& search,
                  const QueryFilter& filter, const Visit& visit) {
  const auto measure = search.measure();
  const auto in_reach = [&](float measured) {
    return measured <= search.limit && measured != detail::infinity;
  };
  for (const auto& [entity, low, high] : past.trails()) {
    const detail::Proxy* proxy = space.find(entity);
    if (proxy == nullptr || !passes(*proxy, filter) || (proxy->trigger && !filter.triggers)) {
      continue;
    }
    // However it was turned, it was this near to its entity. The rest is for rounding.
    const Vec3& here = proxy->pose.position;
    const float radius = length(detail::higher(proxy->box.high - here, here - proxy->box.low));
    if (!in_reach(measure_one(measure, detail::grown({low, high}, (radius * 1.01F) + 0.25F)))) {
      continue;
    }
    if (const auto pose = past.pose_of(entity); pose && is_searchable(pose->position)) {
      detail::Proxy then = *proxy;
      then.place(pose->position, pose->rotation);
      if (const float measured = measure_one(measure, then.box); in_reach(measured)) {
        visit(then, measured);
      }
    }
  }
}

// Calls `visit(proxy, measured)` for each that passes the filter, and may be within the limit.
template <class Search, class Visit>
void each_candidate(const detail::Space& space, const Past& past, const Search& search,
                    const QueryFilter& filter, const Visit& visit) {
  const auto measure = search.measure();
  const auto filtered = [&](std::uint32_t slot, float measured) {
    const detail::Proxy& proxy = space.proxies.in_slot(slot);
    if (passes(proxy, filter) && !past.displaces(proxy.entity)) {
      visit(proxy, measured);
    }
  };
  space.solids.nearest_first(measure, search.limit, filtered);
  if (filter.triggers) {
    space.triggers.nearest_first(measure, search.limit, filtered);
  }
  if (!past.trails().empty()) {
    each_rewound(space, past, search, filter, visit);
  }
}

template <class Search>
Hit first_of(const detail::Space& space, const Past& past, Search&& search,
             const QueryFilter& filter) {
  each_candidate(space, past, search, filter,
                 [&](const detail::Proxy& proxy, float measured) { search.test(proxy, measured); });
  return std::forward<Search>(search).result();
}

template <class Query, class Result, class Answer>
void answer_all(JobPool* pool, std::span<const Query> queries, std::span<Result> results,
                const Answer& answer) {
  if (queries.size() != results.size()) {
    throw Error("a batch has " + std::to_string(queries.size()) + " queries, and room for " +
                std::to_string(results.size()) + " results");
  }
  const std::size_t piece = pool != nullptr ? 128 : queries.size();
  const auto answer_piece = [&](std::size_t job, unsigned /*lane*/) {
    for (std::size_t index = job * piece; index < std::min((job + 1) * piece, queries.size());
         ++index) {
      results[index] = answer(queries[index]);
    }
  };
  if (pool != nullptr) {
    pool->parallel_for((queries.size() + piece - 1) / piece, answer_piece);
  } else {
    answer_piece(0, 0);
  }
}

}  // namespace

CollisionWorld::CollisionWorld(World& world) {
  const Cache<detail::Space> cache(world);
  cache->refresh();
  space_ = &*cache;
}

Hit CollisionWorld::raycast(const Ray& ray, float reach, const QueryFilter& filter) const {
  const Vec3 direction = normalize_or(ray.direction);
  if (direction == Vec3{} || !is_searchable(ray.origin)) {
    return {};
  }
  return first_of(*space_, past_, detail::RaySearch(ray.origin, direction, reach), filter);
}

Hit CollisionWorld::sweep(const PlacedShape& shape, const Vec3& direction, float reach,
                          const QueryFilter& filter) const {
  const detail::Part probe = probe_of(*space_, shape);
  const Vec3 way = normalize_or(direction);
  if (way == Vec3{} || !is_searchable(shape.position)) {
    return {};
  }
  return first_of(*space_, past_, detail::SweepSearch(probe, pose_of(shape), way, reach), filter);
}

Hit CollisionWorld::closest(const Vec3& point, float reach, const QueryFilter& filter) const {
  return is_searchable(point)
             ? first_of(*space_, past_, detail::NearSearch({}, {point}, reach), filter)
             : Hit{};
}

Hit CollisionWorld::closest(const PlacedShape& shape, float reach,
                            const QueryFilter& filter) const {
  const detail::Part probe = probe_of(*space_, shape);
  return is_searchable(shape.position)
             ? first_of(*space_, past_, detail::NearSearch(probe, pose_of(shape), reach), filter)
             : Hit{};
}

std::vector<Entity> CollisionWorld::overlap(const PlacedShape& shape,
                                            const QueryFilter& filter) const {
  const detail::Part probe = probe_of(*space_, shape);
  std::vector<Entity> found;
  if (is_searchable(shape.position)) {
    const detail::NearSearch blank(probe, pose_of(shape), 0);
    each_candidate(*space_, past_, blank, filter, [&](const detail::Proxy& proxy, float measured) {
      detail::NearSearch search = blank;
      search.test(proxy, measured);
      if (search.found()) {
        found.push_back(proxy.entity);
      }
    });
  }
  std::ranges::sort(found);
  return found;
}

void CollisionWorld::raycast(std::span<const RayQuery> queries, std::span<Hit> hits) const {
  answer_all(pool_, queries, hits, [this](const RayQuery& query) {
    return raycast(query.ray, query.reach, query.filter);
  });
}

void CollisionWorld::sweep(std::span<const SweepQuery> queries, std::span<Hit> hits) const {
  answer_all(pool_, queries, hits, [this](const SweepQuery& query) {
    return sweep(query.shape, query.direction, query.reach, query.filter);
  });
}

void CollisionWorld::closest(std::span<const ClosestQuery> queries, std::span<Hit> hits) const {
  answer_all(pool_, queries, hits, [this](const ClosestQuery& query) {
    return closest(query.point, query.reach, query.filter);
  });
}

void CollisionWorld::overlap(std::span<const OverlapQuery> queries,
                             std::span<std::vector<Entity>> found) const {
  answer_all(pool_, queries, found,
             [this](const OverlapQuery& query) { return overlap(query.shape, query.filter); });
}

Vec3 CollisionWorld::centre_of_mass(Entity entity) const {
  const detail::Proxy* proxy = space_->find(entity);
  if (proxy == nullptr) {
    throw Error("entity " + std::to_string(entity.id()) + " has no valid Collider or RigidBody");
  }
  const auto pose = past_.pose_of(entity);
  return pose ? detail::Pose{pose->position, pose->rotation} * proxy->shape.centre
              : proxy->centre_of_mass();
}

}  // namespace orrery::physics
