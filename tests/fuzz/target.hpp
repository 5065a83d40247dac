// The fuzz targets: one for each parser of our own, with all that runs on what it lets through.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  std::string_view name;
  /// False if the input was refused as it should be. Any other exception is a fault.
  bool (*accepts)(std::string_view input);
  /// Inputs that it accepts, for the fuzzer to start from.
  Inputs (*seeds)();
};

extern const Target client_frames;
extern const Target server_frames;
extern const Target packed_blocks;
extern const Target compact_blocks;
extern const Target scenes;
extern const Target checkpoints;
extern const Target journals;
extern const Target requests;
extern const Target models;
extern const Target maps;
extern const Target bakes;
extern const Target datagrams;
extern const Target parcels;

inline std::vector<Target> all_targets() {
  return {client_frames, server_frames, packed_blocks, compact_blocks, scenes,
          checkpoints,   journals,      requests,      models,         maps,
          bakes,         parcels,       datagrams};
}

/// Takes a path from the tests' folder.
std::string read_test_file(const std::filesystem::path& path);

// An input of several pieces has a mark between them, which outlasts a change of their lengths.
std::string join_pieces(std::span<const std::string> pieces);
/// Only the first 64.
std::vector<std::string_view> split_pieces(std::string_view input);

}  // namespace orrery::fuzz
