// What the ECS asks of an operating system, for WebAssembly: one thread, and memory from the heap.
#include <algorithm>
#include <cstdlib>
#include <new>

#include <orrery/ecs/detail/pages.hpp>
#include <orrery/ecs/detail/whereabouts.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/job_pool.hpp>

namespace orrery {

class JobPool::Crew {};

JobPool::JobPool(unsigned threads) : threads_(threads) {
  if (threads != 1) {
    throw Error("a job pool has 1 thread in WebAssembly");
  }
}

JobPool::~JobPool() = default;

unsigned JobPool::available_threads() { return 1; }

void JobPool::run(std::size_t count, const void* job, Invoke invoke) {
  for (std::size_t index = 0; index < count; ++index) {
    invoke(job, index, 0);
  }
}

namespace detail {

std::byte* map_pages(std::size_t size, bool /*huge*/) {
  const std::size_t kept = (size + huge_page - 1) / huge_page * huge_page;
  auto* pages = static_cast<std::byte*>(std::aligned_alloc(huge_page, kept));
  if (pages == nullptr) {
    throw std::bad_alloc();
  }
  std::fill_n(pages, kept, std::byte{});
  return pages;
}

void unmap_pages(std::byte* pages, std::size_t /*size*/) { std::free(pages); }

std::byte* remap_pages(std::byte* pages, std::size_t size, std::size_t new_size, bool huge) {
  std::byte* larger = map_pages(new_size, huge);
  std::copy_n(pages, size, larger);
  unmap_pages(pages, size);
  return larger;
}

}  // namespace detail
}  // namespace orrery
