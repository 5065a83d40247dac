#include "runtime/watch.hpp"

#include <cstdlib>
#include <filesystem>

#include <sys/auxv.h>

#include "base/input_error.hpp"
#include "base/secret.hpp"
#include "runtime/file_stamp.hpp"
#include "runtime/reloader.hpp"
#include "runtime/trial.hpp"

namespace orrery::server {
namespace {

constexpr const char* running_program = "/proc/self/exe";

/// Removes it, with all that is in it.
class PrivateFolder {
 public:
  explicit PrivateFolder(std::filesystem::path path) : path_(std::move(path)) {}
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

 private:
  std::filesystem::path path_;
};

// By the name under which it was started, so that a link to it can be pointed at a new version.
std::string path_of_program() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it.
  const std::filesystem::path started = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  std::error_code ignored;
  return is_regular_file(started, ignored) ? absolute(started)
                                           : std::filesystem::read_symlink(running_program);
}

void refuse_what_cannot_reload(const RunOptions& options) {
  const CredentialFiles& files = options.serve.files;
  for (const std::string& file :
       {options.open.scene, options.watch.settings_file, files.certificate, files.key,
        files.token_secret, files.token_keys, files.admin_token, files.read_token}) {
    if (is_pipe(file)) {
      throw InputError("--watch reads " + file + " again at each reload, so it must be a file");
    }
  }
  if (const char* agones = std::getenv("AGONES_SDK_HTTP_PORT");
      agones != nullptr && *agones != '\0') {
    throw InputError("--watch is not for Agones, which would take a reload for the server's end");
  }
}

Handover first_handover(const RunOptions& options) {
  refuse_what_cannot_reload(options);
  Handover handover{.program = path_of_program(),
                    .program_sha256 = sha256_of_file(running_program),
                    .data_directory = options.save.directory,
                    .sockets = open_ports(options.serve.network),
                    .made_up_token = random_hex(HttpOptions::min_token_bytes)};
  std::string folder = absolute(std::filesystem::temp_directory_path() / "orrery-watch-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder);
  }
  handover.folder = folder;
  if (handover.data_directory.empty()) {
    handover.data_directory = handover.folder / "world";
  }
  return handover;
}

/// `again` is for any time but the server's start.
RunOptions options_with(const Handover& handover, RunOptions options, bool again) {
  if (options.save.directory.empty()) {
    options.save.kept_checkpoints = 2;
  }
  options.save.directory = handover.data_directory;
  options.serve.network.sockets = handover.sockets;
  options.serve.network.made_up_token = handover.made_up_token;
  options.serve.network.accepting = !again;
  options.serve.paused = options.serve.paused && !again;
  options.paused_worlds = handover.paused_worlds;
  options.matches.draining = handover.draining;
  return options;
}

}  // namespace

void serve_and_watch(const Application& application, RunOptions options,
                     const std::atomic<bool>& stop, LogFormat format) {
  options.open.watched = options.open.replace_scene = true;
  if (const char* copies = std::getenv(trial_variable)) {
    options.save.directory = copies;
    run_trial(application, options);
    return;
  }
  const std::optional<Handover> taken = take_handover();
  Handover handover = taken ? *taken : first_handover(options);
  const PrivateFolder folder(handover.folder);
  Reloader reloader(handover, options);

  // Each turn but the first follows a reload that failed after the worlds had stopped.
  for (std::string problem; !stop; options.open.keep_scene = true) {
    try {
      Log log(format);
      if (!problem.empty()) {
        log_refusal(log, problem);
      }
      const bool again = taken || options.open.keep_scene;
      if (!serve(application, options_with(handover, options, again), stop, log, &reloader)) {
        return;
      }
    } catch (const InputError& error) {
      // A file may have been saved between the last trial and this start.
      if (!taken || reloader.has_looked() || options.open.keep_scene) {
        throw;
      }
      problem = error.what();
      continue;
    }
    problem = stop ? "" : reloader.confirm(stop);
    problem =
        stop || !problem.empty() ? problem : hand_over(handover, options.watch.arguments, stop);
  }
}

}  // namespace orrery::server
