#include "flags.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include <fmt/format.h>
#include <sched.h>

#include <orrery/protocol/messages.hpp>

#include "loaded_predictor.hpp"
#include "lua/sandbox.hpp"
#include "program.hpp"
#include "report/threshold.hpp"

namespace orrery::bots {
namespace {

constexpr double max_seconds = 1e7;
constexpr unsigned max_threads = 256;

unsigned usable_processors() {
  cpu_set_t allowed;
  const int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::clamp(static_cast<unsigned>(count), 1U, max_threads);
}

// Plain decimal only: CLI11 on its own reads "010" as octal, and lets "nan" through a range.
template <class Number>
Number number_between(std::string_view flag, std::string_view text, Number low, Number high) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value >= low) || value > high) {
    throw std::invalid_argument(
        fmt::format("{}: expected a number from {} to {}, not '{}'", flag, low, high, text));
  }
  return value;
}

template <class Number, class Take>
CLI::Option* add_number(CLI::App& app, const char* flag, const char* unit, const char* help,
                        Number low, Number high, Take take) {
  const auto read = [=](const std::string& text) { take(number_between(flag, text, low, high)); };
  return app.add_option_function<std::string>(flag, read, help)->type_name(unit);
}

Stage parse_stage(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    throw std::invalid_argument(fmt::format("--stage: expected SECONDS:BOTS, not '{}'", text));
  }
  return {number_between("--stage", text.substr(0, colon), 0.0, max_seconds),
          number_between("--stage", text.substr(colon + 1), 0U, max_bots)};
}

Script find_script(const std::string& name) {
  std::error_code ignored;
  const auto shipped = std::ranges::find(shipped_scripts(), name, &Script::name);
  if (shipped != shipped_scripts().end() && !std::filesystem::is_regular_file(name, ignored)) {
    return *shipped;
  }
  if (!std::filesystem::exists(name, ignored)) {
    throw std::invalid_argument(fmt::format("there is no script '{}': give a file, or one of {}",
                                            name, shipped_script_names()));
  }
  return {name, protocol::read_text_file(name, "script", std::size_t{1} << 20)};
}

}  // namespace

void Flags::declare(CLI::App& app) {
  client::add_connection_options(app, run_options_.address, connection_, token_file_);
  client::add_queue_option(app, run_options_.queue,
                           "Wait in this queue for a match, and again whenever one ends");
  declare_load(app);
  declare_behaviour(app);
}

void Flags::declare_load(CLI::App& app) {
  CLI::Option* count = add_number(app, "--count", "N", "How many bots", 1U, max_bots,
                                  [this](unsigned bots) { steady_.bots = bots; });
  CLI::Option* duration = add_number(app, "--duration", "SECONDS", "How long to run", 0.1,
                                     max_seconds, [this](double time) { steady_.seconds = time; });
  client::add_repeated_option(
      app, "--stage", "SECONDS:BOTS", "Ramp to this many bots, in place of the two above",
      [this](const std::string& text) { run_options_.stages.push_back(parse_stage(text)); })
      ->excludes(count, duration);
  add_number(app, "--wait", "SECONDS", "How long to wait for the server to come up", 0.0,
             max_seconds, [this](double time) { run_options_.patience = Seconds(time); });
  run_options_.threads = usable_processors();
  add_number(app, "--threads", "N", "Threads that the bots share", 1U, max_threads,
             [this](unsigned threads) { run_options_.threads = threads; })
      ->default_str(std::to_string(run_options_.threads));
}

void Flags::declare_behaviour(CLI::App& app) {
  client::add_repeated_option(app, "--script", "FILE[:WEIGHT]",
                              "A Lua file, or one of " + shipped_script_names(),
                              [this](const std::string& text) { add_script(text); });
  client::add_repeated_option(
      app, "--set", "NAME=VALUE", "A parameter for the scripts", [this](const std::string& text) {
        const std::string name = text.substr(0, text.find('='));
        if (name == text || !metric::is_valid_name(name)) {
          throw std::invalid_argument(fmt::format("--set: expected NAME=VALUE, not '{}'", text));
        }
        run_options_.parameters[name] = text.substr(name.size() + 1);
      });
  add_number(app, "--seed", "N", "For each bot's random numbers", 0U, ~0U, [this](unsigned seed) {
    run_options_.seed = seed;
  })->default_str(std::to_string(run_options_.seed));
  add_number(app, "--view", "METRES",
             "The side of each bot's square view, placed at random; without it, everything", 0.0,
             1e9, [this](double side) { run_options_.view = side; });
  add_number(app, "--decode", "SHARE",
             "The share of bots that keep a replica; the rest only read, count and echo", 0.0, 1.0,
             [this](double share) { run_options_.decode = share; })
      ->default_str("1");
  app.add_option_function<std::string>(
         "--predictor",
         [this](const std::string& file) {
           const client::LoadedPredictor loads(file);
           run_options_.predictor = file;
         },
         "A library from orrery_add_predictor, with which players predict")
      ->type_name("FILE");
  app.add_flag("--udp", run_options_.udp, "Ask for a datagram lane; the server needs --udp too");
  add_number(app, "--latency", "MS", "Added to each round trip", 0.0, 2000.0,
             [this](double time) { run_options_.latency = Seconds(time / 1e3); });
  add_number(app, "--jitter", "MS", "Up to this much more, at random", 0.0, 2000.0,
             [this](double time) { run_options_.jitter = Seconds(time / 1e3); });
}

void Flags::add_script(const std::string& text) {
  const std::size_t colon = text.find_last_not_of("0123456789.-");
  const bool weighted = colon != std::string::npos && text[colon] == ':';
  weights_.push_back(weighted ? number_between("--script", text.substr(colon + 1), 1U, max_bots)
                              : 1);
  run_options_.scripts.push_back(find_script(weighted ? text.substr(0, colon) : text));
  const Sandbox compiles(run_options_.scripts.back(), 0, 0);
}

const RunOptions& Flags::run_options() {
  if (run_options_.stages.empty()) {
    if (steady_.bots == 0 || steady_.seconds == 0) {
      throw std::invalid_argument("give --count and --duration, or --stage (see --help)");
    }
    run_options_.stages = {{0, steady_.bots}, steady_};
  }
  if (run_options_.scripts.empty()) {
    run_options_.scripts = {shipped_scripts().front()};
    weights_ = {1};
  }
  run_options_.encoding = connection_.encoding;
  run_options_.tls = connection_.tls;
  run_options_.world = connection_.world;
  run_options_.tokens = Tokens(connection_.token, token_file_);
  return run_options_;
}

void Flags::require_recorded(const std::string& threshold) const {
  const std::string name = Threshold(threshold).metric();
  const auto quotes_it = [&](const Script& script) {
    return script.text.find('"' + name + '"') != std::string::npos ||
           script.text.find('\'' + name + '\'') != std::string::npos;
  };
  if (metric::is_built_in(name) || std::ranges::any_of(run_options_.scripts, quotes_it)) {
    return;
  }
  std::string names;
  for (const std::span<const Metric> metrics :
       {std::span<const Metric>(metric::times), std::span<const Metric>(metric::counts),
        std::span<const Metric>(metric::optional_counts)}) {
    for (const Metric& built_in : metrics) {
      names.append(" ").append(built_in.name);
    }
  }
  throw std::invalid_argument(
      fmt::format("no script has the metric '{}' in quotes, and it is not one of:{}", name, names));
}

}  // namespace orrery::bots
