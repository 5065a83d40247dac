#include "runtime/supervisor.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>

#include "base/json.hpp"
#include "base/process.hpp"
#include "base/world_name.hpp"
#include "network/descriptor_budget.hpp"
#include "persistence/added_worlds.hpp"
#include "runtime/world_request.hpp"

namespace orrery::server {
namespace {

/// For an admin whose edit may have ended the last world to learn why, before the server is gone.
constexpr std::chrono::seconds time_to_ask_why{3};
/// From a world's end until its memory goes back to the system. That briefly locks the heap, so it
/// is done once for all the worlds that end meanwhile.
constexpr std::chrono::seconds time_to_return_memory{5};

}  // namespace

Supervisor::Supervisor(RunOptions options, WorldServices services)
    : options_(std::move(options)), services_(services) {
  wards_[""].thread = std::make_unique<ServedWorld>("", options_, services_);
}

void Supervisor::look() {
  if (!first_started_) {
    const ServedWorld& first = *wards_.at("").thread;
    if (first.finished() && !first.started()) {
      std::rethrow_exception(first.failure());
    }
    if (!first.started()) {
      return;
    }
    adopt_first();
  }
  while (const std::shared_ptr<AdminTask> task = services_.directory->admin_queue.take()) {
    take(task);
  }
  take_orders();
  if (reservations_.look()) {
    services_.network->wake(nullptr);
  }
  bool any_alive = false;
  bool any_reopening = false;
  const std::size_t worlds = wards_.size();
  for (auto next = wards_.begin(); next != wards_.end();) {
    watch(next->first, next->second);
    const bool stays = review(next->first, next->second);
    Ward& ward = next->second;
    if (stays && ward.retry_at && *ward.retry_at <= Clock::now()) {
      reopen(next->first, ward);
    }
    any_alive = any_alive || ward.thread;
    any_reopening = any_reopening || (ward.reopened && ward.thread && !ward.thread->started());
    next = stays ? std::next(next) : wards_.erase(next);
  }
  return_memory(wards_.size() < worlds);
  services_.directory->ready = any_alive && !any_reopening;
  if (!any_alive) {
    if (last_failed_after_edit_) {
      std::this_thread::sleep_for(time_to_ask_why);
    }
    std::rethrow_exception(last_failure_);
  }
}

void Supervisor::return_memory(bool a_world_has_ended) {
  if (return_memory_at_ && *return_memory_at_ <= Clock::now()) {
    return_memory_at_.reset();
    return_free_memory();
  }
  if (a_world_has_ended && !return_memory_at_) {
    return_memory_at_ = Clock::now() + time_to_return_memory;
  }
}

void Supervisor::adopt_first() {
  first_started_ = true;
  first_ = services_.directory->all().front().name;
  auto node = wards_.extract("");
  node.key() = first_;
  wards_.insert(std::move(node));
  const std::optional<Setup>& setup = wards_.at(first_).thread->setup();
  if (!setup) {
    return;
  }
  adopt_defaults(*setup, options_);
  const AddedWorlds added(options_.save.directory);
  for (const std::string& name : added.names()) {
    const std::string folder = added.folder_of(name);
    std::error_code ignored;
    if ((!is_world_name(name) && !is_match_name(name)) || name == first_ ||
        !std::filesystem::is_directory(folder, ignored)) {
      services_.log->warn(folder + " is not opened, because it is no world's folder");
      continue;
    }
    try {
      if (added.discard_if_unsaved(name)) {
        services_.log->warn("removed " + folder + ", whose world was never saved, and never ran");
        continue;
      }
    } catch (const std::system_error& error) {
      services_.log->warn(error.what());
    }
    services_.directory->put({name});
    reopen(name, wards_[name] = {.thread = nullptr, .reopened = true});
  }
}

void Supervisor::reopen(const std::string& name, Ward& ward) {
  ward.retry_at.reset();
  ward.state.reset();
  ward.over = false;
  try {
    ward.thread = std::make_unique<ServedWorld>(name, options_for(name, options_), services_);
  } catch (const std::system_error& error) {
    services_.directory->put({name, WorldStatus::Stage::failed, nullptr, error.what(), true, true});
    note_failure(name, ward);
  }
}

void Supervisor::take(const std::shared_ptr<AdminTask>& task) {
  const AdminRequest& request = task->request();
  Ward asking{nullptr, task};
  try {
    if (request.path == "matches") {
      reservations_.take(task);
    } else if (request.path == "drain") {
      drain();
      answer(asking, {200, to_text({{"running_matches", matches()}})});
    } else if (request.method == "POST") {
      open(WorldRequest(request.body, options_)).task = task;
    } else {
      remove(task, request.path.substr(request.path.find('/') + 1));
    }
  } catch (const Refusal& refusal) {
    answer(asking, refusal.reply());
  } catch (const Error& error) {
    answer(asking, Refusal(400, error.what()).reply());
  } catch (const std::system_error& error) {
    answer(asking, Refusal(503, error.what()).reply());
  }
}

Supervisor::Ward& Supervisor::open(WorldRequest request) {
  const std::string& directory = options_.save.directory;
  if (wards_.contains(request.name) ||
      (!directory.empty() && !AddedWorlds(directory).discard_if_unsaved(request.name))) {
    throw Refusal(409, "there is a world of that name already");
  }
  if (wards_.size() >= options_.max_worlds) {
    throw Refusal(503, fmt::format("the server is at its limit of {} worlds", options_.max_worlds));
  }
  if (const DescriptorBudget budget(*services_.directory, options_.serve.network.worlds_keep_files);
      !budget.has_room_for_a_world()) {
    throw Refusal(503, budget.refusal());
  }
  services_.directory->put({request.name});
  try {
    auto thread =
        std::make_unique<ServedWorld>(request.name, std::move(request.options), services_);
    return wards_[request.name] = {std::move(thread)};
  } catch (const std::system_error&) {
    services_.directory->remove(request.name);
    throw;
  }
}

void Supervisor::remove(const std::shared_ptr<AdminTask>& task, const std::string& name) {
  const auto found = wards_.find(name);
  if (found == wards_.end()) {
    throw Refusal(404, "there is no world of that name");
  }
  Ward& ward = found->second;
  if (name == first_ || ward.task) {
    throw Refusal(409, ward.task ? "that world is being added or removed"
                                 : "the first world lasts as long as the server");
  }
  const auto state = services_.directory->find(name).value_or(WorldStatus{}).state;
  const bool keeps_accounts = state && state->match.keeps_accounts;
  if (state && state->players != 0 &&
      (!state->meters.read().trouble.empty() || (keeps_accounts && !cluster_->store().up()))) {
    throw Refusal(503, "it is not removed, because its players' last tick could not be saved");
  }
  ward.task = task;
  ward.removing = true;
  if (keeps_accounts || (state && is_match_name(name))) {
    state->match.removed = true;
  } else if (ward.thread) {
    ward.thread->end();
  }
}

bool Supervisor::review(const std::string& name, Ward& ward) {
  const bool finished = ward.thread && ward.thread->finished();
  if (ward.thread && ward.task && !ward.removing && ward.thread->started()) {
    answer(ward, {201, to_text({{"name", name}})});
  }
  const bool may_pass = finished && ward.thread->may_pass();
  if (finished && ward.thread->failure()) {
    last_failure_ = ward.thread->failure();
    last_failed_after_edit_ = ward.thread->failed_after_edit();
    note_failure(name, ward);
  }
  // What its players' leaving sent to the outbox would be lost with it.
  if (may_pass && ward.removing && ward.thread->started()) {
    ward.removing = false;
    answer(ward, Refusal(503, "it is not removed: " + problem_of(name)).reply());
  }
  // A match that has failed has nobody to wait for it. One that was never opened may yet be.
  const bool has_ended =
      finished && name != first_ && !ward.task &&
      (ward.thread->started()
           ? !may_pass && (ward.over || (is_match_name(name) && ward.thread->failure()))
           : ward.ordered && ward.retries == 0);
  if (finished) {
    ward.thread.reset();
  }
  const bool retired = has_ended && retire(name, ward);
  if (finished) {
    ward.state.reset();
  }
  if (ward.thread || !ward.task) {
    return !retired;
  }
  AdminReply reply{200, to_text({{"name", name}})};
  if (!ward.removing) {
    reply = Refusal(may_pass ? 503 : 400, problem_of(name)).reply();
  }
  try {
    set_aside(name);
  } catch (const std::system_error& error) {
    services_.directory->put({name, WorldStatus::Stage::failed, nullptr, error.what()});
    ward.removing = false;
    ward.retry_at.reset();
    answer(ward,
           Refusal(503, std::string("its files could not be moved: ") + error.what()).reply());
    return true;
  }
  services_.directory->remove(name);
  answer(ward, std::move(reply));
  return false;
}

void Supervisor::note_failure(const std::string& name, Ward& ward) {
  const WorldStatus status = services_.directory->find(name).value_or(WorldStatus{});
  // With only one world, the program's last words say it.
  if (wards_.size() > 1 && (ward.retries == 0 || !status.retried)) {
    Log(*services_.log, name)
        .error((status.retried ? "the world is down, and will be tried again: "
                               : "the world has stopped: ") +
               status.problem);
  }
  ward.reopened = false;
  if (status.retried) {
    ward.retry_at = Clock::now() + (options_.save.retry * (1U << std::min(ward.retries++, 4U)));
  }
}

std::string Supervisor::problem_of(const std::string& name) const {
  return services_.directory->find(name).value_or(WorldStatus{}).problem;
}

void Supervisor::set_aside(const std::string& name) const {
  if (const AddedWorlds added(options_.save.directory);
      !options_.save.directory.empty() && !added.discard_if_unsaved(name)) {
    Log(*services_.log, name).info("its files are now in " + added.set_aside(name));
  }
}

void Supervisor::answer(Ward& ward, AdminReply reply) const {
  std::exchange(ward.task, nullptr)->finish(std::move(reply));
  services_.network->wake(nullptr);
}

std::map<std::string, ServedWorld*> Supervisor::running() const {
  std::map<std::string, ServedWorld*> worlds;
  for (const auto& [name, ward] : wards_) {
    if (ward.thread && ward.thread->started() && !ward.thread->finished()) {
      worlds[name == first_ ? "" : name] = ward.thread.get();
    }
  }
  return worlds;
}

void Supervisor::stop() {
  services_.directory->ready = false;
  last_failure_ = nullptr;
  for (const auto& [name, ward] : wards_) {
    if (ward.thread) {
      ward.thread->stop();
    }
  }
  for (auto& [name, ward] : wards_) {
    while (ward.thread && !ward.thread->finished()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    review(name, ward);
  }
  if (last_failure_) {
    std::rethrow_exception(last_failure_);
  }
}

}  // namespace orrery::server
