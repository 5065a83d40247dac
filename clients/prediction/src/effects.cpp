#include "effects.hpp"

#include <algorithm>
#include <utility>

namespace orrery::prediction {
namespace {

constexpr std::size_t max_effects = 4096;

// Other players' events come from the server too, and only their first entity tells them apart.
bool has_same_source(const Event& own, const Event& heard) {
  if (own.references.empty()) {
    return own.words == heard.words;
  }
  const std::size_t source = own.references.front();
  if (own.words[source] == heard.words[source]) {
    return true;
  }
  // The client never learns the id of a spawn that dies between two of the server's states.
  Words words = own.words;
  words[source] = heard.words[source];
  return own.words[source] > 0 && own.words[source] >> 32 == 0 && words == heard.words;
}

}  // namespace

Effects::Fired* Effects::nearest(const Event& event, std::uint64_t slack,
                                 const std::function<bool(const Fired&)>& suits) {
  Fired* best = nullptr;
  for (Fired& fired : fired_) {
    const std::uint64_t gap =
        std::max(fired.event.tick, event.tick) - std::min(fired.event.tick, event.tick);
    if (fired.event.type == event.type && (best == nullptr ? gap <= slack : gap < slack) &&
        !fired.heard && suits(fired)) {
      best = &fired;
      slack = gap;
    }
  }
  return best;
}

void Effects::roll_back(std::uint64_t last_right) {
  for (Fired& fired : fired_) {
    fired.predicted = fired.predicted && fired.event.tick <= last_right;
  }
}

void Effects::offer(std::vector<Event> events) {
  // Those that have not moved go first, so that a new one does not take the place of a neighbour.
  for (const std::uint64_t slack : {std::uint64_t{0}, slack_}) {
    std::erase_if(events, [&](const Event& event) {
      Fired* same = nearest(event, slack, [](const Fired& fired) { return !fired.predicted; });
      if (same != nullptr) {
        *same = {event};
      }
      return same != nullptr;
    });
  }
  for (Event& event : events) {
    if (event.tick > heard_tick_ && fired_.size() < max_effects && waiting_.size() < max_effects) {
      fired_.push_back({event});
      waiting_.push_back(std::move(event));
    }
  }
}

bool Effects::hear(const Event& event) {
  heard_tick_ = std::max(heard_tick_, event.tick);
  Fired* same = nearest(event, slack_,
                        [&](const Fired& fired) { return has_same_source(fired.event, event); });
  if (same != nullptr) {
    same->heard = true;
  }
  return same != nullptr;
}

std::optional<Event> Effects::take() {
  if (waiting_.empty()) {
    return std::nullopt;
  }
  Event event = std::move(waiting_.front());
  waiting_.pop_front();
  return event;
}

void Effects::forget_before(std::uint64_t tick) {
  std::erase_if(
      fired_, [&](const Fired& fired) { return fired.heard || fired.event.tick + slack_ < tick; });
}

}  // namespace orrery::prediction
