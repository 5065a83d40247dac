#include "runtime/supervisor.hpp"

#include <filesystem>

#include <fmt/chrono.h>

#include <orrery/ecs/error.hpp>

#include "base/json.hpp"
#include "base/secret.hpp"
#include "runtime/world_request.hpp"

namespace orrery::server {

namespace fs = std::filesystem;

Supervisor::Supervisor(RunOptions options, WorldServices services)
    : options_(std::move(options)), services_(services) {
  wards_[""].thread = std::make_unique<WorldThread>("", options_, services_);
}

void Supervisor::look() {
  if (!first_started_) {
    const WorldThread& first = *wards_.at("").thread;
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
  bool any_alive = false;
  bool any_reopening = false;
  for (auto next = wards_.begin(); next != wards_.end();) {
    const bool stays = review(next->first, next->second);
    const Ward& ward = next->second;
    any_alive = any_alive || ward.thread;
    any_reopening = any_reopening || (ward.reopened && ward.thread && !ward.thread->started());
    next = stays ? std::next(next) : wards_.erase(next);
  }
  services_.directory->ready = any_alive && !any_reopening;
  if (!any_alive) {
    std::rethrow_exception(last_failure_);
  }
}

void Supervisor::adopt_first() {
  first_started_ = true;
  first_ = services_.directory->all().front().name;
  auto node = wards_.extract("");
  node.key() = first_;
  wards_.insert(std::move(node));
  if (options_.save.directory.empty()) {
    return;
  }
  std::error_code none;
  for (const auto& entry :
       fs::directory_iterator(fs::path(options_.save.directory) / worlds_folder, none)) {
    const std::string name = entry.path().filename().string();
    if (!is_world_name(name) || name == first_ || fs::is_empty(entry, none)) {
      services_.log->warn(entry.path().string() +
                          " is not opened, because it is no world's folder");
    } else {
      wards_[name] = {
          .thread = std::make_unique<WorldThread>(name, options_for(name, options_), services_),
          .reopened = true};
    }
  }
}

void Supervisor::take(const std::shared_ptr<AdminTask>& task) {
  const AdminRequest& request = task->request();
  Ward refused{nullptr, task};
  try {
    request.method == "POST" ? add(task)
                             : remove(task, request.path.substr(request.path.find('/') + 1));
  } catch (const Refusal& refusal) {
    answer(refused, refusal.reply());
  } catch (const Error& error) {
    answer(refused, Refusal(400, error.what()).reply());
  } catch (const std::system_error& error) {
    answer(refused, Refusal(503, error.what()).reply());
  }
}

void Supervisor::add(const std::shared_ptr<AdminTask>& task) {
  WorldRequest request(task->request().body, options_);
  const std::string& folder = request.options.save.directory;
  if (wards_.contains(request.name) ||
      (!folder.empty() && fs::exists(folder) && !fs::is_empty(folder))) {
    throw Refusal(409, "there is a world of that name already");
  }
  if (wards_.size() >= options_.max_worlds) {
    throw Refusal(503, fmt::format("the server is at its limit of {} worlds", options_.max_worlds));
  }
  auto thread = std::make_unique<WorldThread>(request.name, std::move(request.options), services_);
  wards_[request.name] = {std::move(thread), task};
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
  ward.task = task;
  ward.removing = true;
  if (ward.thread) {
    ward.thread->stop();
  }
}

bool Supervisor::review(const std::string& name, Ward& ward) {
  const bool finished = ward.thread && ward.thread->finished();
  if (ward.thread && ward.task && !ward.removing && ward.thread->started()) {
    answer(ward, {201, to_text({{"name", name}})});
  }
  if (finished && ward.thread->failure()) {
    last_failure_ = ward.thread->failure();
  }
  // With only one world, the program's last words say it.
  if (finished && ward.thread->failure() && wards_.size() > 1) {
    Log(*services_.log, name)
        .error("the world has stopped: " +
               services_.directory->find(name).value_or(WorldStatus{}).problem);
  }
  if (finished) {
    ward.thread.reset();
  }
  if (ward.thread || !ward.task) {
    return true;
  }
  AdminReply reply{200, to_text({{"name", name}})};
  if (!ward.removing) {
    reply = Refusal(400, services_.directory->find(name).value_or(WorldStatus{}).problem).reply();
  }
  try {
    set_aside(name);
  } catch (const fs::filesystem_error& error) {
    services_.directory->put({name, WorldStatus::Stage::failed, nullptr, error.what()});
    answer(ward,
           Refusal(503, std::string("its files could not be moved: ") + error.what()).reply());
    return true;
  }
  services_.directory->remove(name);
  answer(ward, std::move(reply));
  return false;
}

void Supervisor::set_aside(const std::string& name) const {
  const std::string folder = options_for(name, options_).save.directory;
  if (folder.empty() || !fs::exists(folder)) {
    return;
  }
  if (fs::is_empty(folder)) {
    fs::remove(folder);
    return;
  }
  const fs::path removed = fs::path(options_.save.directory) / "removed";
  const fs::path target = removed / fmt::format("{}-{:%Y%m%dT%H%M%SZ}-{}", name,
                                                fmt::gmtime(std::time(nullptr)), random_hex(2));
  fs::create_directories(removed);
  fs::rename(folder, target);
  Log(*services_.log, name).info("its files are now in " + target.string());
}

void Supervisor::answer(Ward& ward, AdminReply reply) const {
  std::exchange(ward.task, nullptr)->finish(std::move(reply));
  services_.network->wake(nullptr);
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
