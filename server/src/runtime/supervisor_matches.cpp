// The supervisor's part in matches: it opens those that are ordered of this server, ends worlds
// that are over or idle, and knows when the server has had its last.
#include <fmt/format.h>

#include "base/input_error.hpp"
#include "base/json.hpp"
#include "base/world_name.hpp"
#include "persistence/added_worlds.hpp"
#include "runtime/supervisor.hpp"
#include "runtime/world_request.hpp"

namespace orrery::server {

void Supervisor::take_orders() {
  for (const WorldOrder& order : cluster_->take_orders()) {
    const auto known = wards_.find(order.name);
    if (known != wards_.end() && known->second.thread) {
      continue;
    }
    try {
      const QueueRule* queue = cluster_->matchmaker().queue_named(queue_of(order.name));
      open(queue != nullptr ? WorldRequest(order.name, *queue, options_)
                            : WorldRequest(order.name, order.request, options_))
          .ordered = true;
    } catch (const std::runtime_error& error) {
      Log(*services_.log, order.name).warn(std::string("the world is not opened: ") + error.what());
      cluster_->report_failure(order.name, error.what());
    }
  }
}

std::optional<Clock::duration> Supervisor::idle_timeout(const std::string& name) const {
  const double seconds = options_.matches.idle_seconds.value_or(
      is_match_name(name) ? MatchOptions::default_idle_seconds : 0);
  return seconds > 0 && name != first_ ? std::optional(duration_of(seconds)) : std::nullopt;
}

void Supervisor::watch(const std::string& name, Ward& ward) {
  if (!ward.thread || !ward.thread->started() || ward.over) {
    return;
  }
  const TimePoint now = Clock::now();
  if (!ward.state) {
    ward.state = services_.directory->find(name).value_or(WorldStatus{}).state;
    ward.used_at = now;
    cluster_->note_change();
    return;
  }
  MatchSignals& match = ward.state->match;
  if (match.seats_taken() != 0 || ward.state->paused) {
    ward.used_at = now;
  } else if (const auto timeout = idle_timeout(name); timeout && now - ward.used_at >= *timeout &&
                                                      !match.ending && !match.idle.exchange(true)) {
    Log(*services_.log, name).info("the world ends, because it has been empty too long");
  }
  if (!match.over) {
    return;
  }
  ward.over = true;
  had_match_ = had_match_ || !ward.removing;
  name == first_ ? drain() : ward.thread->end();
}

bool Supervisor::retire(const std::string& name, const Ward& ward) {
  if (ward.ordered && !ward.state) {
    cluster_->report_failure(name, problem_of(name));
  }
  try {
    if (const AddedWorlds added(options_.save.directory);
        !options_.save.directory.empty() && !added.discard_if_unsaved(name)) {
      const std::string place = added.keep_finished(name, options_.matches.kept_finished);
      Log(*services_.log, name)
          .info(place.empty() ? "its files have been removed" : "its files are now in " + place);
    }
  } catch (const std::system_error& error) {
    Log(*services_.log, name).error(std::string("its files could not be moved: ") + error.what());
    services_.directory->put({name, WorldStatus::Stage::failed, nullptr, error.what()});
    return false;
  }
  services_.directory->remove(name);
  cluster_->note_change();
  return true;
}

void Supervisor::drain() {
  if (!cluster_->draining()) {
    services_.log->info("draining: the server takes no new match, and stops after its last");
    cluster_->drain();
  }
}

std::size_t Supervisor::matches() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      wards_, [](const auto& ward) { return ward.second.thread && is_match_name(ward.first); }));
}

bool Supervisor::drained() const { return cluster_->draining() && matches() == 0; }

bool Supervisor::has_served() const {
  return had_match_ && std::ranges::all_of(wards_, [this](const auto& entry) {
           const auto& [name, ward] = entry;
           return !ward.thread || (name == first_ && ward.state && ward.state->players == 0);
         });
}

}  // namespace orrery::server
