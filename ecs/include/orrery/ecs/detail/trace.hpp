// Records which thread did what and when, while someone has asked for that.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace orrery::detail {

/// Any thread may add to it.
class Trace {
 public:
  using Clock = std::chrono::steady_clock;
  /// Further ones are left out.
  static constexpr std::size_t max_spans = 100'000;

  struct Span {
    std::string name;
    std::thread::id thread;
    Clock::time_point start;
    Clock::time_point end;
  };

  /// What a thread is doing, and where that is recorded, if anywhere.
  struct Activity {
    Trace* trace = nullptr;
    std::string_view name;
  };

  /// A span for as long as it lives. The name must outlive it.
  class Scope {
   public:
    explicit Scope(Activity activity);
    /// A part of this thread's present activity.
    explicit Scope(std::string_view name) : Scope(Activity{current().trace, name}) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Activity outer_;
    Clock::time_point start_;
  };

  static Activity current();

  std::vector<Span> take();

 private:
  std::mutex mutex_;
  std::vector<Span> spans_;
};

}  // namespace orrery::detail
