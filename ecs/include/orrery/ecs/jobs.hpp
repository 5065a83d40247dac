// Jobs with handles, for work that is more than one loop: several passes, or passes side by side.
//
//   const JobHandle moved = jobs.each("move", movers, [](Position& position, ...) { ... });
//   const JobHandle summed = jobs.single("sum", [&] { ... }, moved);
//   jobs.complete(summed);
//
// Scheduling only records a job. `complete` runs it and what it waits for on the pool, with those
// that do not wait for each other side by side.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>

#include <orrery/ecs/detail/arena.hpp>
#include <orrery/ecs/job.hpp>
#include <orrery/ecs/query.hpp>

namespace orrery {

class JobPool;
class Jobs;

namespace detail {
class SystemStep;
}

/// Names a job that Jobs has scheduled, so that it can be waited for.
class JobHandle {
 public:
  /// Makes a handle that stands for work that is already done.
  JobHandle() = default;

 private:
  friend Jobs;
  JobHandle(const Jobs& owner, std::uint64_t number) : owner_(&owner), number_(number) {}

  const Jobs* owner_ = nullptr;
  std::uint64_t number_ = 0;
};

/// Schedules jobs and runs them on a JobPool. Use it from one thread.
///
/// A once-per-tick system takes it as `Jobs&`, and must complete its jobs before it returns. Until
/// a job is complete, a structural change, or any other use of the world that could race with the
/// job, throws Error. Each job's function may take a `const Job&` as its last parameter.
class Jobs {
 public:
  /// The most jobs that may be scheduled and not yet complete. One more throws Error.
  static constexpr std::size_t max_pending = 4096;

  /// Makes one for code outside a system. It must not outlive the world or the pool.
  Jobs(World& world, JobPool& pool) : Jobs(world.storage().safety(), pool) {}
  /// @private For Orrery's own use.
  Jobs(detail::Safety& safety, JobPool& pool);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  /// Drops the jobs that were never completed, without running them: what they refer to may be
  /// gone.
  ~Jobs();

  /// Schedules one call of `function`, to run once `after` is complete. `name` appears in errors.
  template <class Function>
  JobHandle single(std::string_view name, Function function, JobHandle after = {}) {
    return submit(name, 1, nullptr, after,
                  [function = std::move(function)](Piece& piece) { call(function, piece.job); });
  }

  /// Schedules a call of `function(index)` for each index below `count`, which is at most 2^32.
  template <class Function>
  JobHandle parallel_for(std::string_view name, std::size_t count, Function function,
                         JobHandle after = {}) {
    return submit(name, count, nullptr, after, [function = std::move(function)](Piece& piece) {
      for (std::uint64_t index = piece.first; index < piece.end; ++index) {
        call(function, piece.turn_of(index, index), static_cast<std::size_t>(index));
      }
    });
  }

  /// Schedules a parallel Query::each, which goes by entity, or by chunk if the query has spans. It
  /// also waits for the earlier jobs that write what it uses, or that use what it writes.
  template <class... Terms, class Function>
  JobHandle each(std::string_view name, const Query<Terms...>& query, Function function,
                 JobHandle after = {}) {
    return submit(name, 0, query.core_.get(), after,
                  [query, function = std::move(function)](Piece& piece) {
                    piece.job.turn.keyed = !Query<Terms...>::by_spans;
                    query.each_in(piece.rows, [&](std::size_t row, auto&&... values) {
                      const Entity entity = piece.rows.chunk->entities[row];
                      call(function, piece.turn_of(entity.id(), entity.index()),
                           std::forward<decltype(values)>(values)...);
                    });
                  });
  }

  /// Returns a handle that is complete when all of these are.
  JobHandle combine(std::initializer_list<JobHandle> handles);

  /// Runs the job and those that it waits for, and returns when they are done. If a job throws,
  /// this throws Error with the job's name, and the jobs not yet run are dropped.
  void complete(JobHandle handle);
  /// Runs every scheduled job, and throws as `complete` does.
  void complete_all();

 private:
  friend detail::SystemStep;

  class Graph;

  /// Some of a job's indices, or a run of its query's rows.
  struct Piece {
    std::uint64_t first;
    std::uint64_t end;
    detail::Rows rows;
    detail::Arena* temp;
    std::uint64_t origin;
    Job job;

    const Job& turn_of(std::uint64_t key, std::uint64_t index) {
      temp->rewind();
      job.turn.key = key;
      job.turn.origin = origin | index;
      return job;
    }
  };

  struct Body {
    void* closure;
    void (*run)(const void* closure, Piece& piece);
    void (*destroy)(void* closure);
  };

  template <class Function, class... Values>
  static void call(const Function& function, const Job& job, Values&&... values) {
    if constexpr (std::is_invocable_v<const Function&, Values...>) {
      function(std::forward<Values>(values)...);
    } else {
      function(std::forward<Values>(values)..., job);
    }
  }

  template <class Closure>
  JobHandle submit(std::string_view name, std::size_t count, detail::QueryCore* query,
                   JobHandle after, Closure closure) {
    void* memory = reserve(sizeof(Closure), alignof(Closure), count, after);
    return add(name, count, query, after,
               {new (memory) Closure(std::move(closure)),
                [](const void* own, Piece& piece) { (*static_cast<const Closure*>(own))(piece); },
                [](void* own) { static_cast<Closure*>(own)->~Closure(); }});
  }

  /// Throws Error if the job cannot be taken, before its closure is made.
  void* reserve(std::size_t size, std::size_t alignment, std::size_t count, JobHandle after);
  JobHandle add(std::string_view name, std::size_t count, detail::QueryCore* query, JobHandle after,
                Body body);
  [[nodiscard]] std::uint64_t number_of(JobHandle handle) const;
  /// Drops the jobs that were not completed, and returns the name of the first.
  std::string abandon();

  std::unique_ptr<Graph> graph_;
};

}  // namespace orrery
