#include <exception>
#include <utility>

#include <orrery/ecs/detail/failed_entity.hpp>

namespace orrery::detail {
namespace {

#ifdef __MINGW32__
// mingw frees a thread's variables before it runs their destructors, so this one has none.
thread_local std::exception_ptr& noted_exception = *new std::exception_ptr();
#else
thread_local std::exception_ptr noted_exception;
#endif
thread_local Entity noted_entity;

}  // namespace

void note_failed_entity(Entity entity) noexcept {
  noted_exception = std::current_exception();
  noted_entity = entity;
}

Entity take_failed_entity() noexcept {
  return std::exchange(noted_exception, nullptr) == std::current_exception() ? noted_entity
                                                                             : Entity{};
}

}  // namespace orrery::detail
