// How long a user's smallest source file takes to compile, beside the same file on EnTT.
#include <fmt/format.h>
#include <sys/resource.h>

#include "e2e/process.hpp"
#include "support/scratch.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

void compile(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{ORRERY_COMPILER, "-std=c++20",        "-O3",
                                   "-DNDEBUG",      "-ffp-contract=off", "-fno-math-errno"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  test::Process compiler(command);
  if (compiler.wait() != 0) {
    throw std::runtime_error(
        fmt::format("{} does not compile: {}", command.back(), compiler.err()));
  }
}

/// The files do the same, so the only result is that they compile.
Contender compiling(const char* name, const char* file, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-c", "-o", "/dev/null",
                             fmt::format("{}/tests/bench/ecs/one_system/{}", ORRERY_SOURCE, file)});
  return {name, [flags] { compile(flags); }, [] { return 0U; }, cpu_seconds_of_children};
}

}  // namespace

void compile_time(Report& report) {
  Contender peer{"EnTT"};
#ifdef ORRERY_HAS_ENTT
  peer = compiling("EnTT", "on_entt.cpp", {"-I", ORRERY_ENTT_HEADERS});
#endif
  const std::string ecs = "-I" ORRERY_SOURCE "/ecs/include";
  const std::string server = "-I" ORRERY_SOURCE "/server/include";
  // As orrery_precompile_headers has it.
  const test::Scratch folder;
  const std::string header = folder.write("all.hpp", "#include <orrery/server.hpp>\n");
  compile({ecs, server, "-x", "c++-header", "-o", header + ".gch", header});
  report.measure(
      {.title = "compiling a file with one system",
       .unit = "s",
       .turns = report.quick() ? 1 : 3,
       .contenders = {peer, compiling("Orrery", "on_orrery.cpp", {ecs}),
                      compiling("Orrery, precompiled", "on_orrery.cpp",
                                {ecs, server, "-Werror=invalid-pch", "-include", header})},
       .targets = {{"Orrery", costs_at_most, 1, "EnTT"}}});
}

}  // namespace orrery::bench
