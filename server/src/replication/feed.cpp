#include "replication/feed.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "replication/capture.hpp"

namespace orrery::server {

void Feed::publish(Capture& capture, std::uint64_t tick) {
  const bool watched = clients_ != 0;
  auto deltas = std::make_shared<const Blocks>(capture.update(tick, watched));
  keyframes_credit_ -= static_cast<std::ptrdiff_t>(deltas->bytes);
  std::shared_ptr<const Blocks> keyframes;
  if (watched && keyframes_wanted_.exchange(false)) {
    keyframes = std::make_shared<const Blocks>(capture.keyframes());
    keyframes_bytes_ = keyframes->bytes;
    keyframes_credit_ = static_cast<std::ptrdiff_t>(keyframes->bytes);
  }
  recall_past_budget();

  const std::scoped_lock lock(mutex_);
  ring_.push_back({std::exchange(tick_, tick), std::move(deltas)});
  while (ring_.size() > (watched ? ring_size : 0)) {
    outdated_.push_back(ring_.front().blocks);
    ring_.pop_front();
  }
  if (keyframes) {
    outdated_.push_back(std::exchange(keyframes_, keyframes));
    keyframes_tick_ = tick;
    // A request made while these were being encoded is answered by them.
    keyframes_wanted_ = false;
  } else if (keyframes_credit_ < 0 || ring_.empty() || ring_.front().baseline > keyframes_tick_) {
    outdated_.push_back(std::exchange(keyframes_, nullptr));
  }
}

void Feed::recall_past_budget() {
  std::erase_if(outdated_, [](const auto& blocks) { return blocks.expired(); });
  const std::size_t budget = std::max(outdated_budget_, 4 * keyframes_bytes_);
  std::size_t held = 0;
  for (const auto& outdated : std::views::reverse(outdated_)) {
    if (const auto blocks = outdated.lock()) {
      held += blocks->bytes;
      blocks->recalled = held > budget;
    }
  }
}

std::optional<Feed::Update> Feed::update_from(std::optional<std::uint64_t> baseline, bool reset) {
  const std::scoped_lock lock(mutex_);
  if (baseline == tick_) {
    return std::nullopt;
  }
  Update update{tick_, false, {}};
  if (baseline && !reset && append_deltas(*baseline, update)) {
    return update;
  }
  if (!keyframes_) {
    keyframes_wanted_ = true;
    return std::nullopt;
  }
  update.reset = true;
  update.parts.push_back(keyframes_);
  append_deltas(keyframes_tick_, update);
  return update;
}

bool Feed::append_deltas(std::uint64_t baseline, Update& update) const {
  const auto first = std::ranges::find(ring_, baseline, &Delta::baseline);
  std::for_each(first, ring_.end(),
                [&](const Delta& delta) { update.parts.push_back(delta.blocks); });
  return first != ring_.end();
}

}  // namespace orrery::server
