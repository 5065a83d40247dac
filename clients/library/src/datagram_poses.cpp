#include "datagram_poses.hpp"

#include <algorithm>

namespace orrery::client::detail {
namespace {

using protocol::Mover;

bool carries_on(const Mover& mover, EntityView entity, const Mover::Fields& fields) {
  const protocol::Word jumped_at = mover.words[Mover::teleport];
  const std::optional<protocol::Word> known = entity.word(fields[Mover::teleport]);
  // A view may leave Teleport out.
  const bool jumped =
      known ? jumped_at != *known
            : jumped_at != 0 && static_cast<std::uint64_t>(jumped_at) >= entity.tick();
  return entity.word(fields[Mover::position]) && !jumped &&
         mover.words[Mover::parent] == entity.word(fields[Mover::parent]).value_or(0);
}

/// It has only the fields that the replica has for the entity.
Pose pose_of(const Mover& mover, EntityView entity, const Mover::Fields& fields,
             const protocol::Schema& schema) {
  const auto read = [&](std::size_t first, std::span<double> numbers) {
    for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
      if (const EntityView::Field field = fields[first + axis]; field && entity.word(field)) {
        numbers[axis] =
            to_number(mover.words[first + axis], schema[field->component].fields[field->field]);
      }
    }
  };
  Pose pose{.parent = static_cast<std::uint64_t>(mover.words[Mover::parent])};
  read(Mover::position, pose.position);
  read(Mover::rotation, pose.rotation);
  // It has lost its Rotation.
  if (pose.rotation == std::array<double, 4>{}) {
    pose.rotation = Pose().rotation;
  }
  return pose;
}

}  // namespace

void DatagramPoses::add(const Replica& replica, std::uint64_t tick, std::span<const Mover> movers) {
  if (tick <= tick_) {
    return;
  }
  tick_ = tick;
  for (auto entry = samples_.begin(); entry != samples_.end();) {
    std::vector<Sample>& own = entry->second;
    own.erase(own.begin(), std::ranges::lower_bound(own, tick - std::min(tick, history_ticks), {},
                                                    &Sample::tick));
    entry = own.empty() ? samples_.erase(entry) : std::next(entry);
  }
  const Mover::Fields fields = Mover::fields_in(replica.schema());
  for (const Mover& mover : movers) {
    const std::optional<EntityView> entity = replica.find(mover.id);
    if (!entity || tick <= entity->tick() || !carries_on(mover, *entity, fields)) {
      continue;
    }
    if (std::vector<Sample>& own = samples_[mover.id]; own.empty() || own.back().tick < tick) {
      own.push_back({tick, pose_of(mover, *entity, fields, replica.schema())});
    }
  }
}

std::span<const DatagramPoses::Sample> DatagramPoses::between(std::uint64_t id, std::uint64_t after,
                                                              std::uint64_t before) const {
  const auto found = samples_.find(id);
  if (found == samples_.end()) {
    return {};
  }
  const std::vector<Sample>& own = found->second;
  const auto first = std::ranges::upper_bound(own, after, {}, &Sample::tick);
  return {first, std::ranges::lower_bound(first, own.end(), before, {}, &Sample::tick)};
}

}  // namespace orrery::client::detail
