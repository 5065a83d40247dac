// Worker threads for fork-join parallelism. The thread that waits works too, and idle workers
// sleep. Any thread may submit work, also from inside a job.
#pragma once

#include <cstddef>
#include <memory>

namespace orrery {

/// The threads that a Schedule or Jobs runs its work on.
class JobPool {
 public:
  /// The most threads that a pool can have.
  static constexpr unsigned max_threads = 256;

  /// Starts `threads - 1` workers, because the calling thread counts as one. Throws Error unless
  /// `threads` is from 1 to `max_threads`.
  explicit JobPool(unsigned threads);
  JobPool(const JobPool&) = delete;
  JobPool& operator=(const JobPool&) = delete;
  /// Stops the workers, and waits for them to end.
  ~JobPool();

  /// Returns how many processors this process may run on.
  static unsigned available_threads();

  /// Returns the number of threads, including the caller's.
  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Calls `job(index, lane)` once for each index below `count`, and returns when all are done.
  /// A lane is below `threads()`, and no two of these calls have the same one at the same time.
  /// If jobs throw, the others still run, and the exception of the lowest index is rethrown.
  template <class Job>
  void parallel_for(std::size_t count, const Job& job) {
    run(count, &job, [](const void* erased, std::size_t index, unsigned lane) {
      (*static_cast<const Job*>(erased))(index, lane);
    });
  }

 private:
  using Invoke = void (*)(const void* job, std::size_t index, unsigned lane);
  struct Batch;
  class Crew;

  void run(std::size_t count, const void* job, Invoke invoke);

  unsigned threads_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace orrery
