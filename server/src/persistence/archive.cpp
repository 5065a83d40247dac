#include "persistence/archive.hpp"

namespace orrery::server {

// In tiles, so that both sides stay in the cache.
void Archive::transpose(std::string_view from, char* to, std::size_t rows, std::size_t columns) {
  constexpr std::size_t tile = 256;
  for (std::size_t top = 0; top < rows && columns != 0; top += tile) {
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = top; row < std::min(top + tile, rows); ++row) {
        to[(column * rows) + row] = from[(row * columns) + column];
      }
    }
  }
}

std::string_view Archive::take(std::size_t size) {
  expect(size <= in_.size());
  const std::string_view bytes = in_.substr(0, size);
  in_.remove_prefix(size);
  return bytes;
}

void Archive::number(std::uint64_t& value) {
  if (out_ != nullptr) {
    std::uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) {
      *out_ += static_cast<char>(rest | 0x80);
    }
    *out_ += static_cast<char>(rest);
    return;
  }
  value = 0;
  for (unsigned shift = 0;; shift += 7) {
    expect(shift < 64);
    const auto byte = static_cast<std::uint8_t>(take(1).front());
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) {
      return;
    }
  }
}

void Archive::one(std::string& text) {
  std::size_t size = text.size();
  one(size);
  if (out_ != nullptr) {
    *out_ += text;
  } else {
    text = take(size);
  }
}

void Archive::one(Entity& entity) {
  std::uint32_t index = entity.index();
  std::uint32_t generation = entity.generation();
  (*this)(index, generation);
  if (out_ == nullptr) {
    entity = {index, generation};
  }
}

}  // namespace orrery::server
