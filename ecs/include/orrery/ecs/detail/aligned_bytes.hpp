// An owned, uninitialised block of memory whose alignment is chosen at run time.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace orrery::detail {

struct AlignedDelete {
  std::align_val_t alignment;
  void operator()(std::byte* bytes) const { ::operator delete(bytes, alignment); }
};

using AlignedBytes = std::unique_ptr<std::byte, AlignedDelete>;

inline AlignedBytes allocate_aligned(std::size_t size, std::size_t alignment) {
  const std::align_val_t wanted{alignment};
  return {static_cast<std::byte*>(::operator new(size, wanted)), {wanted}};
}

}  // namespace orrery::detail
