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
#endif

void install(Module& module) { module.system<update>("update"); }
