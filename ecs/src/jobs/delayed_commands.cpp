// A delayed command is recorded like any other. Playback, which has one order and knows the real
// ids, moves it to a buffer that the world keeps for the tick that it is due in.
#include <orrery/ecs/detail/tick_count.hpp>
#include <orrery/ecs/world.hpp>

#include "jobs/command_record.hpp"
#include "storage/schedule_memory.hpp"

namespace orrery {

Commands Commands::after(float seconds) const {
  detail::check_wait(seconds);
  Commands delayed = *this;
  delayed.delay_ = seconds > 0 ? seconds : 0;
  return delayed;
}

void CommandBuffer::postpone(World& world, std::byte* record) {
  const auto header = detail::load<Commands::Header>(record);
  std::byte* values = record + sizeof header;
  const std::uint64_t due =
      world.time().tick + detail::ticks_in(header.delay, world.settings().tick_rate);
  CommandBuffer& later = world.memory_->delayed.try_emplace(due).first->second;
  // A job may be what ticks this world.
  const Commands writer(later, {.of_job = true});
  const Entity entity = resolve(header.entity, &later);
  if (header.temporary) {
    read_creation(world.storage(), header, values, &later);
    outcome_of(header.temporary) = writer.record_creation(header.operation, entity, values_);
    return;
  }
  if (header.type != nullptr) {
    resolve_all(world.storage(), *header.type, values, header.count, &later);
  }
  writer.record(header.operation, entity, header.type, values, header.count);
}

}  // namespace orrery
