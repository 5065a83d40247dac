#include "runtime/trial.hpp"

#include <csignal>
#include <iostream>

#include <sys/prctl.h>

#include <orrery/protocol/printable.hpp>

#include "base/log.hpp"
#include "persistence/added_worlds.hpp"
#include "persistence/replayer.hpp"
#include "runtime/host.hpp"
#include "runtime/world_request.hpp"

namespace orrery::server {
namespace {

constexpr int trial_ticks = 10;

void try_world(const Application& application, RunOptions options, Log& log) {
  const std::unique_ptr<Disk> disk = look_at_directory(options.save.directory);
  Replayer replayer(*disk, application, options.open, log);
  replayer.load(Replayer::latest);
  options.serve.paused = false;
  options.serve.play.outbox.clear();
  Host host(replayer.simulation(), application, options.serve, log);
  for (int tick = 0; tick < trial_ticks; ++tick) {
    host.tick();
  }
}

/// Empty if all is well.
std::string first_problem(const Application& application, const RunOptions& options) {
  Log log;
  std::string where;
  try {
    check_queues(application, options);
    try_world(application, options, log);
    for (const std::string& name : AddedWorlds(options.save.directory).names()) {
      where = "in the world " + name + ": ";
      try_world(application, options_for(name, options), log);
    }
  } catch (const std::exception& error) {
    return where + (*error.what() != '\0' ? error.what() : "an exception with no message");
  }
  return "";
}

}  // namespace

void run_trial(const Application& application, const RunOptions& options) {
  // One that hangs must not outlive a server that is killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const std::string problem = first_problem(application, options);
  std::cout << std::string(verdict_mark) + protocol::printable(problem) + '\n' << std::flush;
}

}  // namespace orrery::server
