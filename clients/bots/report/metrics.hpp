// What bots count and measure, by name. Scripts add names of their own to those that are built in.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "report/histogram.hpp"

namespace orrery::bots {

struct Metric {
  std::string_view name;
  std::string_view title;
};

namespace metric {

inline constexpr Metric connected{"connected", "Bots that got in"};
inline constexpr Metric failed{"failed", "Bots that could not"};
inline constexpr Metric disconnects{"disconnects", "Connections lost"};
inline constexpr Metric starved{"starved", "Bots with no snapshot"};
inline constexpr Metric desyncs{"desyncs", "Desyncs"};
inline constexpr Metric script_errors{"script_errors", "Script errors"};
inline constexpr Metric dropped_ticks{"dropped_ticks", "Dropped ticks"};
inline constexpr Metric resumes{"resumes", "Resumes"};
inline constexpr Metric snapshots{"snapshots", "Snapshots"};
inline constexpr Metric bytes{"bytes", "Bytes received"};
inline constexpr Metric inputs{"inputs", "Inputs"};
inline constexpr Metric commands{"commands", "Commands"};
inline constexpr Metric rejected{"rejected", "Rejections"};
inline constexpr Metric events{"events", "Events"};
inline constexpr std::array counts{connected,     failed,        disconnects, starved,   desyncs,
                                   script_errors, dropped_ticks, resumes,     snapshots, bytes,
                                   inputs,        commands,      rejected,    events};

inline constexpr Metric matches{"matches_finished", "Matches played to their end"};
inline constexpr Metric moves{"world_moves", "Moves to another world"};
inline constexpr Metric datagrams{"udp_datagrams", "Datagrams received"};
inline constexpr Metric checked{"prediction_checked", "Predictions checked"};
inline constexpr Metric corrected{"prediction_corrected", "Predictions corrected"};
/// A report may lack these, and a script may have metrics of its own by the same names.
inline constexpr std::array optional_counts{matches, moves, datagrams, checked, corrected};

inline constexpr Metric join{"join_ms", "Joining"};
inline constexpr Metric resume{"resume_ms", "Resuming"};
inline constexpr Metric round_trip{"rtt_ms", "Round trip"};
inline constexpr Metric snapshot_interval{"snapshot_interval_ms", "Snapshot interval"};
inline constexpr Metric command_to_effect{"command_ms", "Command to effect"};
inline constexpr Metric input_to_effect{"input_ms", "Input to effect"};
inline constexpr Metric bot_lag{"bot_lag_ms", "The bots' own lag"};
inline constexpr std::array times{
    join, resume, round_trip, snapshot_interval, command_to_effect, input_to_effect, bot_lag};

bool is_count(std::string_view name);
bool is_time(std::string_view name);
inline bool is_built_in(std::string_view name) { return is_count(name) || is_time(name); }
/// 1 to 64 letters, digits and underscores.
bool is_valid_name(std::string_view name);

/// The key of a script's metric in `Metrics`: its name, marked if an optional count has that too.
std::string script_key(std::string_view name);
std::string script_name(std::string_view key);

}  // namespace metric

struct Metrics {
  void add(std::string_view name, double amount = 1);
  void record(std::string_view name, double value);
  void merge(const Metrics& other);
  /// Merges what other bots saw at the same time. They saw the same ticks dropped.
  void overlay(const Metrics& other);

  // These are 0, or empty, for a name that it lacks.
  [[nodiscard]] double count(std::string_view name) const;
  [[nodiscard]] const Histogram& histogram(std::string_view name) const;

  std::map<std::string, double, std::less<>> counts;
  std::map<std::string, Histogram, std::less<>> histograms;
};

}  // namespace orrery::bots
