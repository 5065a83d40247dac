// Records that several threads append without locks, and that are read back in an order that does
// not depend on the threads: by key, by origin, and then in the order of appending. Memory is kept
// for reuse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <orrery/ecs/detail/flat_table.hpp>

namespace orrery::detail {

/// Where a record goes. One thread at a time uses a lane, and records that are equal in both key
/// and origin must go through one lane.
struct Turn {
  std::uint64_t key = 0;
  /// Stands for one call of a system's or a job's function.
  std::uint64_t origin = 0;
  unsigned lane = 0;
  bool keyed = true;
  bool of_job = false;
};

class KeyedRecords {
 public:
  struct Record {
    std::uint64_t key;
    std::uint64_t origin;
    /// The lane, and below it the offset in the lane's bytes.
    std::uint64_t place;
  };

  explicit KeyedRecords(unsigned lanes) : lanes_(lanes) {}

  /// The bytes are unaligned, and valid until the lane's next append.
  std::byte* append(const Turn& turn, std::size_t size);

  /// It sorts them again only if more have come.
  std::span<const Record> sorted();
  [[nodiscard]] std::byte* bytes(const Record& record) {
    const std::uint64_t offset = record.place & ((std::uint64_t{1} << offset_bits) - 1);
    return lanes_[record.place >> offset_bits].bytes.data() + offset;
  }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  void clear();

 private:
  friend struct WorldImage;

  static constexpr unsigned offset_bits = 48;

  struct alignas(64) Lane {
    FlatTable<Record> records;
    FlatTable<std::byte> bytes;
    std::span<const Record> unmerged;
  };

  /// Returns false if a lane is out of order, or they alternate so often that sorting is quicker.
  bool merge_lanes();

  std::vector<Lane> lanes_;
  FlatTable<Record> merged_;
  /// Scratch memory for sorting.
  FlatTable<Record> spare_;
};

}  // namespace orrery::detail
