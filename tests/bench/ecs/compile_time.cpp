// How long a user's smallest source file takes to compile, beside the same file on EnTT.
#include <fmt/format.h>
#include <sys/resource.h>

#include "e2e/process.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

/// Both files do the same, so the only result is that they compile.
Contender compiling(const char* name, const char* file, const char* headers) {
  const auto compile = [=] {
    test::Process compiler({ORRERY_COMPILER, "-std=c++20", "-O3", "-DNDEBUG", "-ffp-contract=off",
                            "-fno-math-errno", "-I", headers, "-c", "-o", "/dev/null",
                            fmt::format("{}/tests/bench/ecs/one_system/{}", ORRERY_SOURCE, file)});
    if (compiler.wait() != 0) {
      throw std::runtime_error(fmt::format("{} does not compile: {}", file, compiler.err()));
    }
  };
  return {name, compile, [] { return 0U; }, cpu_seconds_of_children};
}

}  // namespace

void compile_time(Report& report) {
  Contender peer{"EnTT"};
#ifdef ORRERY_HAS_ENTT
  peer = compiling("EnTT", "on_entt.cpp", ORRERY_ENTT_HEADERS);
#endif
  report.measure(
      {.title = "compiling a file with one system",
       .unit = "s",
       .turns = report.quick() ? 1 : 3,
       .contenders = {peer, compiling("Orrery", "on_orrery.cpp", ORRERY_SOURCE "/ecs/include")},
       .targets = {{"Orrery", costs_at_most, 1, "EnTT"}}});
}

}  // namespace orrery::bench
