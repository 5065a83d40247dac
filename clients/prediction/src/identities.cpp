#include "identities.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <orrery/ecs/teleport.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::prediction {
namespace {

// Gives `own` each of the other's entities that one of its own stands for.
template <class Predicate>
void take_references(PredictionCodec::Value& own, const PredictionCodec::Value& other,
                     const Predicate& stands_for) {
  if (own.kind != other.kind || own.count != other.count) {
    return;
  }
  for (const detail::Leaf& leaf : own.kind->leaves) {
    for (std::size_t index = 0; leaf.type->kind == FieldKind::entity && index < own.count;
         ++index) {
      const std::size_t offset = (index * own.kind->type->size) + leaf.offset;
      if (stands_for(detail::load<Entity>(&own.bytes[offset]),
                     detail::load<Entity>(&other.bytes[offset]))) {
        std::memcpy(&own.bytes[offset], &other.bytes[offset], sizeof(Entity));
      }
    }
  }
}

}  // namespace

Moment Identities::moment_of(Entity entity, Record record) const {
  Moment moment{entity, std::move(record)};
  for (const PredictionCodec::Value& value : codec_->unpack(moment.record)) {
    const ComponentType* type = value.kind->type;
    moment.kinds = detail::combine(moment.kinds, type->name_hash);
    if (type == &component_type<Position>) {
      moment.pose.position = detail::load<Vec3>(value.bytes.data());
    } else if (type == &component_type<Rotation>) {
      moment.pose.rotation = detail::load<Quat>(value.bytes.data());
    } else if (type == &component_type<Teleport>) {
      moment.pose.jumped_at = detail::load<Teleport>(value.bytes.data()).tick;
    }
  }
  return moment;
}

Frame Identities::confirm(std::uint64_t tick, const Records& owned, const Frame* predicted) {
  Frame frame;
  // Exact matches go first, so that a stranger does not take the key of a spawn that was right.
  for (const bool exactly : {true, false}) {
    for (const auto& [entity, record] : owned) {
      const auto known = confirmed_.find(entity);
      if (known != confirmed_.end() && frame.contains(known->second.key)) {
        continue;
      }
      Moment moment = moment_of(entity, record);
      std::uint64_t key = known != confirmed_.end() ? known->second.key : 0;
      if (key == 0 && predicted != nullptr) {
        key = adopt(moment, *predicted, exactly);
      }
      if (key != 0 || !exactly) {
        key = key != 0 ? key : entity.id();
        confirmed_[entity] = {key, moment.pose, tick};
        frame.emplace(key, std::move(moment));
      }
    }
  }
  return frame;
}

std::uint64_t Identities::adopt(const Moment& moment, const Frame& predicted, bool exactly) {
  auto best = spawns_.end();
  float least = std::numeric_limits<float>::infinity();
  for (const auto& [key, own] : predicted) {
    const auto spawn = spawns_.find(own.entity);
    const float gap = length_squared(own.pose.position - moment.pose.position);
    if (spawn != spawns_.end() && gap < least &&
        (exactly ? own.record == moment.record : own.kinds == moment.kinds)) {
      best = spawn;
      least = gap;
    }
  }
  return best != spawns_.end() ? spawns_.extract(best).mapped().key : 0;
}

void Identities::roll_back(std::uint64_t tick) {
  for (const auto& [entity, spawn] : std::exchange(spawns_, {})) {
    if (spawn.seen_at >= tick) {
      undone_.push_back(spawn);
    }
  }
}

Frame Identities::predict(std::uint64_t tick, Records owned) {
  Frame frame;
  for (auto& [entity, record] : owned) {
    Moment moment = moment_of(entity, std::move(record));
    if (const auto spawn = spawns_.find(entity); spawn != spawns_.end()) {
      spawn->second.seen_at = tick;
    } else if (!confirmed_.contains(entity)) {
      spawns_[entity] = {key_for_spawn(tick, moment.kinds), moment.kinds, tick, tick};
    }
    frame.emplace(key_of(entity), std::move(moment));
  }
  return frame;
}

std::uint64_t Identities::key_for_spawn(std::uint64_t tick, std::uint64_t kinds) {
  const auto gap = [&](const Spawn& spawn) {
    const std::uint64_t ticks = std::max(spawn.born_at, tick) - std::min(spawn.born_at, tick);
    return std::pair(spawn.kinds == kinds ? ticks : slack_ + 1, spawn.key);
  };
  const auto same = std::ranges::min_element(undone_, {}, gap);
  if (same == undone_.end() || gap(*same).first > slack_) {
    last_key_ = std::max(last_key_ + 1, 1U);
    return last_key_;
  }
  const std::uint64_t key = same->key;
  undone_.erase(same);
  return key;
}

bool Identities::agree(const Frame& predicted, const Frame& confirmed) const {
  const auto key_in = [](const auto& entry) { return entry.first; };
  if (!std::ranges::equal(predicted, confirmed, {}, key_in, key_in)) {
    return false;
  }
  const auto stands_for = [&](Entity own, Entity theirs) {
    for (const auto& [key, moment] : predicted) {
      if (moment.entity == own) {
        return confirmed.at(key).entity == theirs;
      }
    }
    // A spawn that has died since the last state can have had any id.
    return spawns_.contains(own) && theirs;
  };
  return std::ranges::all_of(predicted, [&](const auto& entry) {
    const Record& theirs = confirmed.at(entry.first).record;
    if (entry.second.record == theirs) {
      return true;
    }
    std::vector<PredictionCodec::Value> values = codec_->unpack(entry.second.record);
    const std::vector<PredictionCodec::Value> true_values = codec_->unpack(theirs);
    for (std::size_t index = 0; index < std::min(values.size(), true_values.size()); ++index) {
      take_references(values[index], true_values[index], stands_for);
    }
    return codec_->pack(values) == theirs;
  });
}

void Identities::forget_before(std::uint64_t tick) {
  std::erase_if(confirmed_, [&](const auto& entry) { return entry.second.tick < tick; });
  std::erase_if(spawns_, [&](const auto& entry) { return entry.second.seen_at < tick; });
  std::erase_if(undone_, [&](const Spawn& spawn) { return spawn.born_at < tick; });
}

std::uint64_t Identities::key_of(Entity entity) const {
  if (const auto found = confirmed_.find(entity); found != confirmed_.end()) {
    return found->second.key;
  }
  const auto found = spawns_.find(entity);
  return found != spawns_.end() ? found->second.key : entity.id();
}

}  // namespace orrery::prediction
