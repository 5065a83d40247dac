#include <csignal>

#include <orrery/ecs/detail/aligned_bytes.hpp>
#include <orrery/ecs/detail/whereabouts.hpp>

namespace orrery::detail {
namespace {

class SignalStack {
 public:
  SignalStack() {
    constexpr std::size_t size = std::size_t{128} << 10;
    if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE) {
      memory_ = allocate_aligned(size, alignof(std::max_align_t));
      stack = {.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = size};
      sigaltstack(&stack, nullptr);
    }
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    if (const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0}; memory_) {
      sigaltstack(&none, nullptr);
    }
  }

 private:
  AlignedBytes memory_;
};

}  // namespace

void reserve_signal_stack() { thread_local const SignalStack stack; }

}  // namespace orrery::detail
