// Until `last_words`, the handler takes no lock and allocates nothing, because the fault may have
// come from inside the allocator.
#include "base/crash_report.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstring>
#include <span>

#include <absl/debugging/symbolize.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

namespace orrery {

detail::CrashContext::CrashContext(std::string own_advice)
    : advice(std::move(own_advice)), scope_({.context = this}) {
  reserve_signal_stack();
}

namespace server {
namespace {

struct Fault {
  int signal;
  std::string_view description;
};

constexpr std::array faults{Fault{SIGSEGV, "SIGSEGV, a bad memory access or a stack overflow"},
                            Fault{SIGBUS, "SIGBUS, a bad memory access"},
                            Fault{SIGFPE, "SIGFPE, such as an integer division by zero"},
                            Fault{SIGILL, "SIGILL, an illegal instruction"},
                            Fault{SIGTRAP, "SIGTRAP, a trap"},
                            Fault{SIGABRT, "SIGABRT, such as a failed assertion"}};
constexpr unsigned patience_seconds = 10;

using Frames = std::array<void*, 48>;

struct Digits {
  std::uint64_t value;
  int base = 10;
};

void say_one(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void say_one(Digits number) {
  std::array<char, 24> text{};
  say_one({text.data(), std::to_chars(text.data(), &text.back(), number.value, number.base).ptr});
}

void say(const auto&... parts) { (say_one(parts), ...); }

// Each frame has its file and offset too, which addr2line turns into a line of source.
void say_stack(std::span<void* const> frames) {
  for (const void* const frame : frames) {
    // A return address is just past its call, but the first is that of the fault itself.
    const char* address = static_cast<const char*>(frame) - (frame == frames.front() ? 0 : 1);
    std::array<char, 256> name{};
    say("  ", absl::Symbolize(address, name.data(), name.size()) ? name.data() : "?");
    if (Dl_info file{}; dladdr(address, &file) != 0) {
      const auto offset = address - static_cast<const char*>(file.dli_fbase);
      say(" (", file.dli_fname, " 0x", Digits{static_cast<std::uint64_t>(offset), 16}, ")");
    }
    say("\n");
  }
}

void on_fault(int signal) {
  // The threads of a parallel system tend to meet the same fault.
  static std::atomic_flag reporting;
  while (reporting.test_and_set()) {
    pause();
  }
  std::signal(SIGALRM, [](int /*alarm*/) { _exit(128 + SIGABRT); });
  alarm(patience_seconds);

  const detail::Whereabouts where = detail::Whereabouts::current();
  say("crashed with ", std::ranges::find(faults, signal, &Fault::signal)->description);
  if (!where.kind.empty()) {
    say(", in ", where.kind, " '", where.name, "' at tick ", Digits{where.tick});
  }
  say("\n");
  Frames frames{};
  constexpr std::size_t own_frames = 2;
  const auto count = static_cast<std::size_t>(backtrace(frames.data(), frames.size()));
  say_stack(std::span(frames).first(count).subspan(std::min(own_frames, count)));
  if (where.context != nullptr && !where.kind.empty()) {
    say(where.context->advice, Digits{std::max<std::uint64_t>(where.tick, 1) - 1}, "\n");
    if (where.context->last_words) {
      where.context->last_words();
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void report_crashes() {
  // The first call loads a library.
  Frames frames{};
  backtrace(frames.data(), 1);
  detail::reserve_signal_stack();
  for (const Fault& fault : faults) {
    struct sigaction action{};
    if (sigaction(fault.signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      action.sa_handler = on_fault;
      action.sa_flags = SA_ONSTACK;
      sigaction(fault.signal, &action, nullptr);
    }
  }
}

}  // namespace server

}  // namespace orrery
