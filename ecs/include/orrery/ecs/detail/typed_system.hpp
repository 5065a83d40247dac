// Turns a plain function into a System. The loop over rows is compiled once per instruction set,
// with the function inlined into it, which is what lets the compiler vectorise it.
#pragma once

#include <memory>
#include <tuple>

#include <orrery/ecs/detail/parameter.hpp>
#include <orrery/ecs/detail/system.hpp>

namespace orrery::detail {

template <auto Function, class... Parameters>
class TypedSystem final : public System {
  static constexpr bool has_rows = ((Parameters::runs == Runs::per_entity) || ...);
  static_assert(!has_rows || ((Parameters::runs != Runs::once) && ...),
                "a system that takes a List runs once per tick, so it cannot also take "
                "components, Entity, With or Without: use Lookup");

 public:
  explicit TypedSystem([[maybe_unused]] SystemSetup& setup) : parameters_{Parameters(setup)...} {}

  [[nodiscard]] bool per_entity() const override { return has_rows; }

  [[gnu::flatten]] void run_baseline(const Task& task) const override { run(task); }

#if defined(__x86_64__)
  // AVX2 without FMA: fused operations round differently.
  [[gnu::flatten, gnu::target("avx2")]] void run_wide(const Task& task) const override {
    if constexpr (has_rows) {
      run(task);
    } else {
      System::run_wide(task);
    }
  }
#endif

 private:
  [[gnu::always_inline]] void run(const Task& task) const {
    run(task, std::index_sequence_for<Parameters...>{});
  }

  template <std::size_t... Indices>
  [[gnu::always_inline]] void run(const Task& task, std::index_sequence<Indices...> /*all*/) const {
    loop(task.rows.begin, task.rows.end, std::get<Indices>(parameters_).open(task)...);
  }

  template <class... Cursors>
  [[gnu::always_inline]] static void loop(std::size_t begin, std::size_t end, Cursors... cursors) {
    for (std::size_t row = begin; row < end; ++row) {
      Function(cursors(row)...);
    }
  }

  std::tuple<Parameters...> parameters_;
};

template <auto Function, class... Arguments>
constexpr SystemFactory factory_for(void (* /*signature*/)(Arguments...)) {
  return [](SystemSetup& setup) -> std::unique_ptr<System> {
    return std::make_unique<TypedSystem<Function, ParameterFor<Arguments>...>>(setup);
  };
}

}  // namespace orrery::detail
