#include <utility>

#include <orrery/ecs/detail/whereabouts.hpp>

namespace orrery::detail {
namespace {

thread_local Whereabouts own_whereabouts;

}  // namespace

const Whereabouts& Whereabouts::current() { return own_whereabouts; }

WhereaboutsScope::WhereaboutsScope(const Whereabouts& whereabouts)
    : outer_(std::exchange(own_whereabouts, whereabouts)) {}

WhereaboutsScope::~WhereaboutsScope() { own_whereabouts = outer_; }

}  // namespace orrery::detail
