#include <algorithm>

#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/detail/pages.hpp>

namespace orrery::detail {
namespace {

bool has_own_pages(std::size_t size) { return size > huge_page / 4; }

}  // namespace

GrowingMemory::~GrowingMemory() {
  if (has_own_pages(bytes_.size())) {
    unmap_pages(bytes_.data(), bytes_.size());
  } else {
    ::operator delete(bytes_.data());
  }
}

void GrowingMemory::grow(std::size_t size, std::size_t used) {
  size = std::max(size, 2 * bytes_.size());
  const bool huge = size > 2 * huge_page;
  if (has_own_pages(bytes_.size())) {
    bytes_ = {remap_pages(bytes_.data(), bytes_.size(), size, huge), size};
    return;
  }
  GrowingMemory grown;
  grown.bytes_ = {
      has_own_pages(size) ? map_pages(size, huge) : static_cast<std::byte*>(::operator new(size)),
      size};
  std::ranges::copy(bytes_.first(used), grown.bytes_.begin());
  std::swap(bytes_, grown.bytes_);
}

}  // namespace orrery::detail
