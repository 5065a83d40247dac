// Turns a plain function into a System. The loop over rows is compiled once per instruction set,
// with the function inlined into it, which is what lets the compiler vectorise it.
#pragma once

#include <memory>
#include <utility>

#include <orrery/ecs/detail/failed_entity.hpp>
#include <orrery/ecs/detail/parameter.hpp>
#include <orrery/ecs/detail/system.hpp>

// Clang's `flatten` inlines only one level of calls. GCC's goes all the way down, but stops at a
// function that is `always_inline`, which would leave a large system with no vector code.
#ifdef __clang__
#define ORRERY_DETAIL_FLATTENED [[gnu::always_inline]]
#else
#define ORRERY_DETAIL_FLATTENED
#endif

namespace orrery::detail {

// In place of a std::tuple, which is slow to compile.
template <std::size_t Index, class Parameter>
struct HeldParameter {
  Parameter parameter;
};

template <class Indices, class... Parameters>
struct HeldParameters;
template <std::size_t... Indices, class... Parameters>
struct HeldParameters<std::index_sequence<Indices...>, Parameters...>
    : HeldParameter<Indices, Parameters>... {
  // It runs once, so the compiler need not spend time on its speed.
  [[gnu::cold]] explicit HeldParameters([[maybe_unused]] SystemSetup& setup)
      : HeldParameter<Indices, Parameters>{Parameters(setup)}... {}

  template <class Visit>
  void each([[maybe_unused]] const Visit& visit) const {
    (visit(HeldParameter<Indices, Parameters>::parameter), ...);
  }
};

template <auto Function, class... Parameters>
class TypedSystem final : public System {
  static constexpr unsigned all_needs = (Parameters::need | ... | needs::nothing);
  static constexpr bool has_rows = needs::has(all_needs, needs::rows);
  static constexpr bool by_spans = needs::has(all_needs, needs::spans);
  static_assert(!has_rows || !needs::has(all_needs, needs::once),
                "a system that takes a List runs once per tick, as does one that takes a Queue, "
                "Changes, World or Jobs, so it cannot also take components, Entity or filters: use "
                "a Lookup or a Query, or List<const T>");
  static_assert(!by_spans || !needs::has(all_needs, needs::each_row),
                "a system takes either spans or single entities' values, and not both");
  static_assert(!by_spans || !needs::has(all_needs, needs::no_spans),
                "a system over spans takes RandomByEntity in place of Random");

 public:
  explicit TypedSystem(SystemSetup& setup) : parameters_(setup) {}

  [[nodiscard]] unsigned need() const override { return all_needs; }

  void prepare() const override {
    parameters_.each([](const auto& parameter) {
      if constexpr (requires { parameter.prepare(); }) {
        parameter.prepare();
      }
    });
  }

  [[gnu::flatten]] void run_baseline(const Task& task) const override { run(task); }

#if defined(__x86_64__)
  // AVX2 without FMA: fused operations round differently. AVX-512 cannot be had without them.
  [[gnu::flatten, gnu::target("avx2")]] void run_wide(const Task& task) const override {
    if constexpr (has_rows) {
      run(task);
    } else {
      System::run_wide(task);
    }
  }
#endif

 private:
  ORRERY_DETAIL_FLATTENED void run(const Task& task) const {
    run(task, std::index_sequence_for<Parameters...>{});
  }

  template <std::size_t... Indices>
  ORRERY_DETAIL_FLATTENED void run(const Task& task,
                                   std::index_sequence<Indices...> /*all*/) const {
    loop(task, static_cast<const HeldParameter<Indices, Parameters>&>(parameters_)
                   .parameter.open(task)...);
  }

  template <class... Cursors>
  ORRERY_DETAIL_FLATTENED static void loop(const Task& task, Cursors... cursors) {
    std::size_t row = task.rows.begin;
    const std::size_t end = by_spans ? row + 1 : task.rows.end;
    try {
      for (; row < end; ++row) {
        Function(cursors(row)...);
      }
    } catch (...) {
      if constexpr (has_rows && !by_spans) {
        note_failed_entity(task.entities[row]);
      }
      throw;
    }
  }

  HeldParameters<std::index_sequence_for<Parameters...>, Parameters...> parameters_;
};

/// Tells the setup of each component that the function, or an aspect of its, takes by value.
template <class Argument>
void note_copies(SystemSetup& setup);

template <class T, class... Members>
void note_copies(SystemSetup& setup, AspectMembers<T, Members...> /*aspect*/) {
  (note_copies<Members>(setup), ...);
}

template <class Argument>
void note_copies([[maybe_unused]] SystemSetup& setup) {
  using Value = std::remove_cvref_t<Argument>;
  if constexpr (Aspect<Value>) {
    note_copies(setup, orrery_aspect(Of<Value>{}));
  } else if constexpr (std::is_same_v<Argument, Value> && Component<Value>) {
    setup.takes_copy_of(component_type<Value>);
  }
}

template <auto Function, class... Arguments>
constexpr SystemFactory factory_for(void (* /*signature*/)(Arguments...)) {
  return [](SystemSetup& setup) -> std::unique_ptr<System> {
    (note_copies<Arguments>(setup), ...);
    return std::make_unique<TypedSystem<Function, Parameter<Plain<Arguments>>...>>(setup);
  };
}

}  // namespace orrery::detail
