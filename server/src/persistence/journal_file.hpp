// A segment of the journal: a header, and then one block for each group that was synced. It says
// what came from outside after its checkpoint, how far the world has ticked, and some of its
// hashes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "persistence/archive.hpp"
#include "persistence/catalogue.hpp"
#include "simulation/entry.hpp"

namespace orrery::server {

/// Where a segment ends.
struct SegmentEnd {
  std::uint64_t serial = 0;
  std::uint64_t bytes = 0;

  bool operator==(const SegmentEnd&) const = default;
};

struct SegmentHeader {
  /// Its world's Setup::identity.
  std::uint64_t identity = 0;
  SavePoint start{};
  /// Replaying the journal up to there leads to `start`. It is zero if only the checkpoint does.
  SegmentEnd follows{};
  /// The application's name and version.
  std::string logic{};
  /// What the types and the words of its values mean.
  std::vector<protocol::StructSchema> structs{};
};

/// It is of the first moment in its segment at which the world stands at the tick.
struct RecordedHash {
  std::uint64_t tick = 0;
  std::uint64_t hash = 0;
};

struct Group {
  /// The last tick that was finished.
  std::uint64_t reached = 0;
  std::vector<RecordedHash> hashes{};
  /// What `encode_entry` has appended.
  std::string entries{};
};

struct TimedEntry {
  /// It was applied after this tick.
  std::uint64_t tick = 0;
  Entry entry{};
};

void encode_entry(std::uint64_t tick, const Entry& entry, std::string& out);
std::string encode_segment_header(const SegmentHeader& header);
std::string encode_group(const Group& group, std::uint64_t offset);

class Segment {
 public:
  /// Throws std::runtime_error, naming the file, if it is damaged before its last group or has a
  /// newer format.
  Segment(Disk& disk, SavePoint point);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() = default;

  [[nodiscard]] const SegmentHeader& header() const { return header_; }
  [[nodiscard]] std::uint64_t reached() const { return reached_; }
  [[nodiscard]] const std::map<std::uint64_t, std::uint64_t>& hashes() const { return hashes_; }
  [[nodiscard]] SegmentEnd end() const { return {header_.start.serial, whole_bytes_}; }
  /// What follows the last whole group.
  [[nodiscard]] std::uint64_t torn_bytes() const { return torn_bytes_; }

  std::optional<TimedEntry> next_entry();

 private:
  void parse(std::string_view file, SavePoint point);

  SegmentHeader header_;
  std::uint64_t reached_ = 0;
  std::map<std::uint64_t, std::uint64_t> hashes_;
  std::uint64_t whole_bytes_ = 0;
  std::uint64_t torn_bytes_ = 0;
  std::string entries_;
  Archive unread_ = Archive::reading({});
};

}  // namespace orrery::server
