#include <algorithm>
#include <charconv>
#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "load_test.hpp"
#include "program.hpp"

namespace {

using orrery::bots::LoadTest;
using orrery::bots::Report;

// Plain decimal only: CLI11 on its own reads "010" as octal, and lets "nan" through a range.
template <class Number>
CLI::Validator between(Number low, Number high) {
  const auto check = [=](std::string& text) {
    Number value{};
    const char* last = text.data() + text.size();
    if (std::from_chars(text.c_str(), last, value).ptr != last || !(value >= low) || value > high) {
      return fmt::format("expected a number from {} to {}, not '{}'", low, high, text);
    }
    text = fmt::format("{}", value);
    return std::string();
  };
  return {check, ""};
}

int run_and_report(const LoadTest& test, const std::string& json_path) {
  std::ofstream file;
  const auto check_file = [&] {
    if (file.fail()) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + json_path);
    }
  };
  if (!json_path.empty()) {
    file.open(json_path);
    check_file();
  }
  const Report report = run(test, orrery::client::catch_stop_signals());
  std::cout << report.to_json() << '\n' << std::flush;
  if (file.is_open()) {
    file << report.to_json() << '\n' << std::flush;
    check_file();
  }
  if (!report.clean()) {
    throw std::runtime_error(
        fmt::format("{} failed, {} disconnects, {} with no snapshot, {} desyncs{}{}", report.failed,
                    report.disconnects, report.starved, report.desyncs,
                    report.problem.empty() ? "" : ": ", report.problem));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  LoadTest test;
  test.threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  std::string json_path;
  const auto declare = [&](CLI::App& app) {
    app.description("Loads a server with many clients, and prints a JSON report.");
    orrery::client::add_server_argument(app, test.address);
    app.add_option("--count", test.count, "How many bots")
        ->type_name("N")
        ->transform(between(1U, 100'000U))
        ->required();
    app.add_option("--duration", test.seconds, "How long to run")
        ->type_name("SECONDS")
        ->transform(between(0.1, 1e7))
        ->required();
    app.add_option("--view", test.orders.view,
                   "The side of each bot's square view, placed at random; without it, everything")
        ->type_name("METRES")
        ->transform(between(0.0, 1e9));
    orrery::client::add_encoding_option(app, test.orders.encoding);
    app.add_option("--threads", test.threads, "Threads that the bots share")
        ->type_name("N")
        ->transform(between(1U, 256U))
        ->capture_default_str();
    orrery::client::add_file_option(app, "--json", json_path, "Also write the report to a file");
  };
  return orrery::client::run_program("orrery-bots", argc, argv, declare,
                                     [&] { return run_and_report(test, json_path); });
}
