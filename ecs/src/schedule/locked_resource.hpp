// A memory resource that any thread may use. std::pmr::synchronized_pool_resource would take one of
// the process's thousand thread-local keys for each world.
#pragma once

#include <memory_resource>
#include <mutex>

namespace orrery::detail {

template <class Resource>
class LockedResource final : public std::pmr::memory_resource {
 public:
  /// Only while no other thread uses it.
  Resource& unlocked() { return resource_; }

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    return resource_.allocate(size, alignment);
  }
  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    resource_.deallocate(memory, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::mutex mutex_;
  Resource resource_;
};

}  // namespace orrery::detail
