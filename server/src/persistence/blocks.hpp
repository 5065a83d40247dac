// What checkpoints and journals have in common, and will in every later format: a file is a run of
// checksummed blocks, and the first says what kind of file it is, and in which format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::server {

inline constexpr std::uint64_t save_format = 2;

/// `offset` is where in its file the block will be.
std::string make_block(std::string_view payload, std::uint64_t offset);

std::string make_first_block(std::string_view kind, std::uint64_t format = save_format);

class FileBlocks {
 public:
  /// Reads the first block. Throws Damaged, or std::runtime_error for a newer format.
  FileBlocks(std::string_view file, std::string_view kind);

  /// Nothing at the end of the file, or at a block that is not whole.
  std::optional<std::string_view> next();
  /// Throws Damaged instead.
  std::string_view expect_next();

  [[nodiscard]] std::uint64_t format() const { return format_; }
  /// Where the blocks that have been read end.
  [[nodiscard]] std::size_t offset() const { return offset_; }
  /// True if some block starts after the one that could not be read, which was then not the last.
  [[nodiscard]] bool more_follows() const;

 private:
  [[nodiscard]] std::optional<std::uint64_t> length_at(std::size_t offset) const;

  std::string_view file_;
  std::size_t offset_ = 0;
  std::uint64_t format_ = 0;
};

}  // namespace orrery::server
