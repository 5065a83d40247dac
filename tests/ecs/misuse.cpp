// Mistakes that must not compile. tests/CMakeLists.txt builds each case and reads the error.
#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>

using namespace orrery;

struct Health {
  float points;
  float regeneration;
};

#if defined(UNDECLARED_MEMBER)
ORRERY_COMPONENT(Health, field(points));
void update() {}
#elif defined(UNDECLARED_PARAMETER)
void update(const Health&) {}
#elif defined(WRITTEN_SHARED_COMPONENT)
void update(Appearance&) {}
#elif defined(LIST_PER_ENTITY)
void update(const Position&, List<int>) {}
#elif defined(WRITTEN_PARENT)
void update(Parent&) {}
#elif defined(SPANS_AND_VALUES)
void update(std::span<Position>, const Rotation&) {}
#elif defined(BUFFER_AS_VALUE)
void update(const Child&) {}
#elif defined(RANDOM_OVER_SPANS)
void update(std::span<Position>, Random) {}
#elif defined(MIXED_KINDS)
ORRERY_COMPONENT(Health, shared, enableable, field(points), field(regeneration));
void update() {}
#elif defined(UNSAVED_RESOURCE)
#include <orrery/ecs/resource.hpp>
void update(Resource<Health>) {}
#elif defined(SAVED_HASH_TABLE)
#include <unordered_set>

#include <orrery/ecs/byte_stream.hpp>
void save(ByteWriter& out) { out.write(std::unordered_set<int>{}); }
void update() {}
#endif

void install(Module& module) { module.system<update>("update"); }
