#include <csignal>

#include <orrery/ecs/detail/pages.hpp>
#include <orrery/ecs/detail/whereabouts.hpp>

namespace orrery::detail {

#ifdef _WIN32

// Only the server reports crashes, and it does not run on Windows.
void reserve_signal_stack() {}

#else

namespace {

class SignalStack {
 public:
  SignalStack() {
    if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE) {
      memory_ = map_pages(size, false);
      stack = {.ss_sp = memory_, .ss_flags = 0, .ss_size = size};
      sigaltstack(&stack, nullptr);
    }
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    if (const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
        memory_ != nullptr) {
      sigaltstack(&none, nullptr);
      unmap_pages(memory_, size);
    }
  }

 private:
  static constexpr std::size_t size = std::size_t{128} << 10;

  /// Not from the heap, which a worker that starts late would use in the middle of a tick.
  std::byte* memory_ = nullptr;
};

}  // namespace

void reserve_signal_stack() { thread_local const SignalStack stack; }

#endif

}  // namespace orrery::detail
