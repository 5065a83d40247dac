#include <algorithm>
#include <cstdint>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include <orrery/ecs/detail/pages.hpp>

namespace orrery::detail {
namespace {

std::size_t in_huge_pages(std::size_t size) {
  return (size + huge_page - 1) / huge_page * huge_page;
}

}  // namespace

#ifdef _WIN32

// Windows gives huge pages only to programs with a privilege that games do not have.
std::byte* map_pages(std::size_t size, bool /*huge*/) {
  void* pages =
      VirtualAlloc(nullptr, in_huge_pages(size), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) {
    throw std::bad_alloc();
  }
  return static_cast<std::byte*>(pages);
}

void unmap_pages(std::byte* pages, std::size_t /*size*/) { VirtualFree(pages, 0, MEM_RELEASE); }

#else

// A huge page starts at a multiple of its size, so this maps one more and cuts off both ends.
std::byte* map_pages(std::size_t size, [[maybe_unused]] bool huge) {
  const std::size_t kept = in_huge_pages(size);
  void* mapped =
      mmap(nullptr, kept + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t before = in_huge_pages(address) - address;
  std::byte* pages = static_cast<std::byte*>(mapped) + before;
  if (before != 0) {
    munmap(mapped, before);
  }
  munmap(pages + kept, huge_page - before);
#ifdef MADV_HUGEPAGE
  madvise(pages, kept, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
  return pages;
}

void unmap_pages(std::byte* pages, std::size_t size) { munmap(pages, in_huge_pages(size)); }

#endif

// Left to itself, the system might not put them at a multiple of a huge page. If the move fails,
// `larger` is not unmapped: the system may have done so, and given the addresses to another thread.
std::byte* remap_pages(std::byte* pages, std::size_t size, std::size_t new_size, bool huge) {
  std::byte* larger = map_pages(new_size, huge);
#ifdef __linux__
  if (mremap(pages, in_huge_pages(size), in_huge_pages(new_size), MREMAP_MAYMOVE | MREMAP_FIXED,
             larger) == MAP_FAILED) {
    throw std::bad_alloc();
  }
  madvise(larger, in_huge_pages(new_size), huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#else
  std::copy_n(pages, size, larger);
  unmap_pages(pages, size);
#endif
  return larger;
}

}  // namespace orrery::detail
