#include "persistence/blocks.hpp"

#include <array>

#include <fmt/format.h>
#include <xxhash.h>

#include "persistence/archive.hpp"

namespace orrery::server {
namespace {

/// The length has a check of its own, which depends on where it is, so that blocks can be found
/// again after damage.
struct BlockHead {
  std::uint64_t length;
  std::uint64_t length_check;
  std::uint64_t payload_check;
};

std::uint64_t check_length(std::uint64_t length, std::uint64_t offset) {
  return XXH3_64bits_withSeed(&length, sizeof length, offset);
}

BlockHead head_at(std::string_view file, std::size_t offset) {
  BlockHead head{};
  std::memcpy(&head, file.data() + offset, sizeof head);
  return head;
}

}  // namespace

std::string make_block(std::string_view payload, std::uint64_t offset) {
  const BlockHead head{payload.size(), check_length(payload.size(), offset),
                       XXH3_64bits(payload.data(), payload.size())};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head).append(payload);
}

std::string make_first_block(std::string_view kind, std::uint64_t format) {
  std::string payload;
  Archive::writing(payload).write(std::string(kind), format);
  return make_block(payload, 0);
}

FileBlocks::FileBlocks(std::string_view file, std::string_view kind) : file_(file) {
  std::string own_kind;
  Archive::reading(expect_next())(own_kind, format_);
  if (own_kind != kind) {
    throw Damaged(fmt::format("it is not an {}", kind));
  }
  if (format_ > save_format) {
    throw std::runtime_error(
        fmt::format("it has format {}, and this program reads up to {}: use a newer program",
                    format_, save_format));
  }
}

std::optional<std::uint64_t> FileBlocks::length_at(std::size_t offset) const {
  if (file_.size() - offset < sizeof(BlockHead)) {
    return std::nullopt;
  }
  const BlockHead head = head_at(file_, offset);
  return head.length_check == check_length(head.length, offset) ? std::optional(head.length)
                                                                : std::nullopt;
}

std::optional<std::string_view> FileBlocks::next() {
  const std::optional<std::uint64_t> length = length_at(offset_);
  if (!length) {
    return std::nullopt;
  }
  const std::string_view payload = file_.substr(offset_ + sizeof(BlockHead), *length);
  if (payload.size() != *length ||
      XXH3_64bits(payload.data(), payload.size()) != head_at(file_, offset_).payload_check) {
    return std::nullopt;
  }
  offset_ += sizeof(BlockHead) + payload.size();
  return payload;
}

std::string_view FileBlocks::expect_next() {
  if (const std::optional<std::string_view> payload = next()) {
    return *payload;
  }
  throw Damaged(fmt::format("the block at byte {} is cut short or fails its checksum", offset_));
}

// Where the block's own length is sound, what lies within it is never taken for another block.
bool FileBlocks::more_follows() const {
  if (const std::optional<std::uint64_t> length = length_at(offset_)) {
    return *length < file_.size() - offset_ - sizeof(BlockHead);
  }
  for (std::size_t offset = offset_ + 1; offset < file_.size(); ++offset) {
    if (length_at(offset)) {
      return true;
    }
  }
  return false;
}

}  // namespace orrery::server
