// Worker threads for fork-join parallelism. The thread that waits works too, and idle workers
// sleep. Any thread may submit work, also from inside a job.
#pragma once

#include <cstddef>
#include <memory>

namespace orrery {

class JobPool {
 public:
  static constexpr unsigned max_threads = 256;

  /// The calling thread counts as one, so a pool of 1 starts no thread.
  explicit JobPool(unsigned threads);
  JobPool(const JobPool&) = delete;
  JobPool& operator=(const JobPool&) = delete;
  ~JobPool();

  /// How many processors this process may run on.
  static unsigned available_threads();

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
