#include "rollback.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace orrery::prediction {
namespace {

constexpr std::uint64_t longest_stall_seconds = 10;

// A late input moves what it causes by about as much as it was late.
std::uint64_t slack_at(std::uint64_t tick_rate) { return (tick_rate + 3) / 4; }

void copy_pose(const Pose& pose, std::span<float, 3> position, std::span<float, 4> rotation) {
  std::ranges::copy(std::bit_cast<std::array<float, 3>>(pose.position), position.begin());
  std::ranges::copy(std::bit_cast<std::array<float, 4>>(pose.rotation), rotation.begin());
}

}  // namespace

Rollback::Rollback(const Module& module, const PredictionCodec& codec,
                   const detail::PredictionOffer& offer, const PredictedWorld::Assets& assets,
                   OrreryPredictorStatus& status)
    : status_(&status),
      tick_rate_(offer.tick_rate),
      input_hold_(offer.input_hold),
      world_(module, codec, offer.tick_rate, assets),
      structs_(offer, module, world_.events()),
      identities_(codec, slack_at(tick_rate_)),
      effects_(slack_at(tick_rate_)),
      smoother_(codec.rules(), offer.tick_rate) {}

void Rollback::receive(std::uint64_t tick, Entity player, const Records& owned, Records scenery) {
  bool must_run = !world_.change_scenery(std::move(scenery));
  if (!history_.empty() && tick < confirmed_tick_) {
    // A newer state has overtaken this one.
    if (must_run) {
      smoother_.correct(history_, [this] { run_again(); });
    }
    return;
  }
  const auto found = history_.find(tick);
  const Frame* predicted = found != history_.end() ? &found->second : nullptr;
  Frame confirmed = identities_.confirm(tick, owned, predicted);
  const bool agrees = predicted != nullptr && identities_.agree(*predicted, confirmed);
  // A paused world repeats its state, which tests no prediction.
  if (predicted != nullptr && (tick != confirmed_tick_ || !agrees)) {
    ++status_->checked;
    status_->corrected += agrees ? 0 : 1;
  }
  // Even if they agree, the later ticks must be run with the true ids of spawns.
  const auto same = [](const auto& own, const auto& theirs) {
    return own.second.entity == theirs.second.entity && own.second.record == theirs.second.record;
  };
  must_run = must_run || !agrees || !std::ranges::equal(*predicted, confirmed, same);
  if (!agrees) {
    effects_.roll_back(confirmed_tick_);
  }
  player_ = player;
  status_->confirmed_tick = confirmed_tick_ = tick;
  if (must_run) {
    smoother_.correct(history_, [&] {
      // The ticks before it are still drawn if they led to it.
      if (!agrees) {
        history_.clear();
      }
      history_[tick] = std::move(confirmed);
      run_again();
    });
  } else {
    run_ahead();
  }
  forget_the_past();
}

void Rollback::input(std::uint64_t tick, std::span<const std::int64_t> values) {
  std::optional<std::vector<TypedValue>> inputs = structs_.inputs_from(values);
  if (!inputs) {
    return;
  }
  const bool has_run = !history_.empty() && tick <= history_.rbegin()->first;
  const bool differs = *inputs != inputs_at(tick);
  inputs_[tick] = std::move(*inputs);
  if (inputs_.size() > 4 * max_ticks_ahead) {
    inputs_.erase(inputs_.begin());
  }
  if (has_run && differs) {
    smoother_.correct(history_, [this] { run_again(); });
  } else if (!history_.empty()) {
    run_ahead();
  }
}

const std::vector<TypedValue>& Rollback::inputs_at(std::uint64_t tick) const {
  const auto next = inputs_.upper_bound(tick);
  return next != inputs_.begin() && tick - std::prev(next)->first < input_hold_
             ? std::prev(next)->second
             : structs_.default_inputs();
}

void Rollback::run_again() {
  const std::uint64_t reached = status_->tick;
  history_.erase(history_.upper_bound(confirmed_tick_), history_.end());
  Records owned;
  for (const auto& [key, moment] : history_.at(confirmed_tick_)) {
    owned[moment.entity] = moment.record;
  }
  identities_.roll_back(confirmed_tick_);
  effects_.roll_back(confirmed_tick_);
  world_.restore(confirmed_tick_, player_, owned);
  run_ahead();
  status_->repeated += std::clamp(reached, confirmed_tick_, status_->tick) - confirmed_tick_;
}

void Rollback::run_ahead() {
  const std::uint64_t goal =
      inputs_.empty() ? 0 : std::min(inputs_.rbegin()->first, confirmed_tick_ + max_ticks_ahead);
  std::vector<Event> events;
  for (std::uint64_t tick = history_.rbegin()->first + 1; tick <= goal; ++tick) {
    std::vector<TypedValue> sent;
    history_[tick] = identities_.predict(tick, world_.step(inputs_at(tick), sent));
    for (const TypedValue& value : sent) {
      events.push_back(with_keys(structs_.event_from(tick, value)));
    }
  }
  effects_.offer(std::move(events));
  status_->tick = history_.rbegin()->first;
}

Event Rollback::with_keys(Event event) const {
  for (const std::size_t index : event.references) {
    std::int64_t& word = event.words[index];
    word = static_cast<std::int64_t>(identities_.key_of(std::bit_cast<Entity>(word)));
  }
  return event;
}

bool Rollback::hear(std::uint64_t tick, std::span<const std::int64_t> value) {
  std::optional<Event> event = structs_.event_from(tick, value);
  return event && effects_.hear(with_keys(std::move(*event)));
}

void Rollback::forget_the_past() {
  const auto before = [](std::uint64_t tick, std::uint64_t ticks) {
    return tick - std::min(tick, ticks);
  };
  history_.erase(history_.begin(), history_.lower_bound(std::min(
                                       confirmed_tick_, before(status_->tick, Smoother::max_lag))));
  inputs_.erase(inputs_.begin(), inputs_.lower_bound(before(confirmed_tick_, input_hold_)));
  // The replica is drawn in the past, and events may come after their state.
  identities_.forget_before(before(confirmed_tick_, tick_rate_));
  // States in datagrams can be ahead of the events for as long as TCP may stall.
  effects_.forget_before(before(confirmed_tick_, longest_stall_seconds * tick_rate_));
}

std::vector<OrreryPredictorPose> Rollback::frame(double seconds) {
  std::map<std::uint64_t, OrreryPredictorPose> by_key;
  for (const auto& [key, pose] : smoother_.frame(history_, seconds)) {
    OrreryPredictorPose& own = by_key[key];
    own.key = key;
    own.visible = 1;
    copy_pose(pose, own.position, own.rotation);
    copy_pose(pose, own.confirmed_position, own.confirmed_rotation);
  }
  for (const auto& [entity, confirmed] : identities_.confirmed()) {
    OrreryPredictorPose& own = by_key[confirmed.key];
    own.key = confirmed.key;
    own.entity = entity.id();
    copy_pose(confirmed.pose, own.confirmed_position, own.confirmed_rotation);
    if (own.visible == 0) {
      copy_pose(confirmed.pose, own.position, own.rotation);
    }
  }
  std::vector<OrreryPredictorPose> all;
  all.reserve(by_key.size());
  for (const auto& [key, own] : by_key) {
    all.push_back(own);
  }
  return all;
}

const Record* Rollback::record_of(std::uint64_t key) const {
  // What is drawn may have gone by the newest tick.
  const std::uint64_t wanted = identities_.key_of(std::bit_cast<Entity>(key));
  for (auto next = history_.rbegin();
       next != history_.rend() && next->first + Smoother::max_lag >= status_->tick; ++next) {
    if (const auto found = next->second.find(wanted); found != next->second.end()) {
      return &found->second.record;
    }
  }
  return nullptr;
}

}  // namespace orrery::prediction
