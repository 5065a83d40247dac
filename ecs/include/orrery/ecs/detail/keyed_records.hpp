// Records that several threads append without locks, and that are read back in an order that does
// not depend on the threads: by key, then in the order of appending. Memory is kept for reuse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace orrery::detail {

class KeyedRecords {
 public:
  struct Record {
    std::uint64_t key;
    /// The lane, and below it the offset in the lane's bytes.
    std::uint64_t place;
  };

  explicit KeyedRecords(unsigned lanes) : lanes_(lanes) {}

  /// One thread at a time uses a lane, and all the records of one key go through one lane.
  /// The bytes are unaligned, and valid until the lane's next append.
  std::byte* append(unsigned lane, std::uint64_t key, std::size_t size);

  std::span<const Record> sorted();
  [[nodiscard]] std::byte* bytes(const Record& record) {
    const std::uint64_t offset = record.place & ((std::uint64_t{1} << offset_bits) - 1);
    return lanes_[record.place >> offset_bits].bytes.data() + offset;
  }
  void clear();

 private:
  static constexpr unsigned offset_bits = 48;

  struct alignas(64) Lane {
    std::vector<Record> records;
    std::vector<std::byte> bytes;
  };

  std::vector<Lane> lanes_;
  std::vector<Record> merged_;
};

}  // namespace orrery::detail
