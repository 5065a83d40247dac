// What each type of system parameter means. A Parameter declares its access when it is
// constructed, and `open` gives a cursor that makes the argument for each row of a task.
#pragma once

#include <type_traits>

#include <orrery/ecs/changes.hpp>
#include <orrery/ecs/channels.hpp>
#include <orrery/ecs/detail/system.hpp>
#include <orrery/ecs/detail/term.hpp>
#include <orrery/ecs/jobs.hpp>
#include <orrery/ecs/lookup.hpp>
#include <orrery/ecs/nearby.hpp>
#include <orrery/ecs/query.hpp>

namespace orrery::detail {

template <class T>
struct Parameter {
  static_assert(!std::is_reference_v<T>,
                "only a component declared with ORRERY_COMPONENT, World or Jobs can be a system "
                "parameter by non-const reference: take Commands, Random and the like by value");
  static_assert(std::is_reference_v<T>,
                "a system parameter is a component declared with ORRERY_COMPONENT, an aspect, or "
                "one of the types in the table of docs/ecs.md");
};

/// Gives each row the same value, which may be a reference.
template <class T>
struct Constant {
  T value;
  T operator()(std::size_t /*row*/) const { return value; }
};

template <class T>
concept SingletonTerm = IsTerm<T> && SingletonComponent<typename Term<T>::Value>;

template <IsTerm T>
  requires(!SingletonTerm<T>)
struct Parameter<T> {
  static constexpr unsigned need = Term<T>::need;
  explicit Parameter(SystemSetup& setup) : term(setup.rows()) {}
  [[nodiscard]] auto open(const Task& task) const { return term.open(task.rows); }
  Term<T> term;
};

/// The term, on the one entity that has it.
template <SingletonTerm T>
struct Parameter<T> {
  static constexpr unsigned need = needs::nothing;
  static constexpr bool optional = std::is_pointer_v<T>;
  explicit Parameter(SystemSetup& setup)
      : core(setup.query(optional ? Role::optional_singleton : Role::singleton).get()),
        term(*core) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    const Location where = core->selection().locate(core->storage().holder(term.component));
    const Rows rows{where.chunk, where.row, where.row + 1};
    using Result = Constant<decltype(term.open(rows)(0))>;
    if constexpr (optional) {
      if (where.chunk == nullptr) {
        return Result{nullptr};
      }
    }
    core->mark_written(rows, core->system_version());
    return Result{term.open(rows)(where.row)};
  }
  QueryCore* core;
  Term<T> term;
};

/// The base of the parameters that ask for nothing.
struct FreeParameter {
  static constexpr unsigned need = needs::nothing;
  explicit FreeParameter(SystemSetup& /*setup*/) {}
};

template <>
struct Parameter<Time> : FreeParameter {
  using FreeParameter::FreeParameter;
  static auto open(const Task& task) { return same_for_every_row(task.time); }
};

template <>
struct Parameter<Random> : FreeParameter {
  static constexpr unsigned need = needs::no_spans;
  using FreeParameter::FreeParameter;
  static auto open(const Task& task) {
    return [random = task.random, entities = task.entities](std::size_t row) {
      return random.fork(entities[row].id());
    };
  }
};

template <>
struct Parameter<RandomByEntity> : FreeParameter {
  using FreeParameter::FreeParameter;
  static auto open(const Task& task) { return same_for_every_row(RandomByEntity(task.random)); }
};

template <>
struct Parameter<Allocators> : FreeParameter {
  using FreeParameter::FreeParameter;
  static auto open(const Task& task) {
    return [&task](std::size_t /*row*/) {
      task.temp->rewind();
      return task.allocators;
    };
  }
};

template <>
struct Parameter<World&> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup) : world(&setup.whole_world()) {}
  [[nodiscard]] Constant<World&> open(const Task& /*task*/) const { return {*world}; }
  World* world;
};

template <>
struct Parameter<Jobs&> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup) { setup.uses_jobs(); }
  static Constant<Jobs&> open(const Task& task) { return {*task.jobs}; }
};

template <class... Terms>
struct Parameter<Query<Terms...>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : query(setup.query(Role::query)) {}
  [[nodiscard]] Constant<const Query<Terms...>&> open(const Task& /*task*/) const {
    return {query};
  }
  Query<Terms...> query;
};

template <class... Filters>
struct Parameter<Require<Filters...>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) {
    [[maybe_unused]] QueryCore& core = *setup.query(Role::requirement);
    (core.narrow(Filters{}), ...);
  }
  static auto open(const Task& /*task*/) { return same_for_every_row(Require<Filters...>{}); }
};

template <class Handle, class T, class... Filters>
struct LookupParameter {
  static constexpr unsigned need = needs::nothing;
  explicit LookupParameter(SystemSetup& setup) : lookup(narrowed(*setup.query(Role::lookup))) {}
  static QueryCore& narrowed(QueryCore& core) {
    core.narrow(WithPresent<T>{});
    core.narrow(Including<Prefab, Disabled>{});
    (core.narrow(Filters{}), ...);
    return core;
  }
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(lookup); }
  Handle lookup;
};

template <class T, class... Filters>
struct Parameter<Lookup<T, Filters...>> : LookupParameter<Lookup<T, Filters...>, T, Filters...> {
  using Parameter::LookupParameter::LookupParameter;
};

template <class T, class... Filters>
struct Parameter<WritableLookup<T, Filters...>>
    : LookupParameter<WritableLookup<T, Filters...>, T, Filters...> {
  using Parameter::LookupParameter::LookupParameter;
};

template <class... Filters>
struct Parameter<Nearby<Filters...>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup)
      : tree(&setup.spatial_index(
            make_filter<With<Position>, Filters...>(setup.rows().storage().registry()))) {}
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) {
      task.temp->rewind();
      return Nearby<Filters...>(*tree, task.temp,
                                task.positions.subspan(task.positions.empty() ? 0 : row));
    };
  }
  const PointTree* tree;
};

template <class T>
struct Parameter<Changes<T>> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup) : lists(&setup.observe(component_type<T>)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(Changes<T>{lists->added, lists->removed, lists->changed});
  }
  const ObservedChanges* lists;
};

template <class Handle>
struct CommandsParameter {
  static constexpr unsigned need = needs::nothing;
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) { return Handle{Commands(*buffer, task.turn(row))}; };
  }
  CommandBuffer* buffer;
};

template <>
struct Parameter<Commands> : CommandsParameter<Commands> {
  explicit Parameter(SystemSetup& setup) : CommandsParameter{&setup.commands({})} {}
};

template <Playback Point>
struct Parameter<CommandsAt<Point>> : CommandsParameter<CommandsAt<Point>> {
  explicit Parameter(SystemSetup& setup)
      : CommandsParameter<CommandsAt<Point>>{&setup.commands(Point)} {}
};

template <class Writer>
inline constexpr char channel_of = 0;

template <class Writer, class Value>
struct WriterParameter {
  static constexpr unsigned need = needs::nothing;
  explicit WriterParameter(SystemSetup& setup)
      : records(&setup.channel_writer(&channel_of<Writer>, sizeof(Value))) {}
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) { return Writer(*records, task.turn(row)); };
  }
  KeyedRecords* records;
};

template <class T>
struct Parameter<ListWriter<T>> : WriterParameter<ListWriter<T>, T> {
  using Parameter::WriterParameter::WriterParameter;
};

template <class T>
struct Parameter<QueueWriter<T>> : WriterParameter<QueueWriter<T>, T> {
  using Parameter::WriterParameter::WriterParameter;
};

template <class Key, class Value>
struct Parameter<MultiMapWriter<Key, Value>>
    : WriterParameter<MultiMapWriter<Key, Value>, MapEntry<Key, Value>> {
  using Parameter::WriterParameter::WriterParameter;
};

template <class T>
struct Parameter<List<T>> {
  static constexpr unsigned need = std::is_const_v<T> ? needs::nothing : needs::once;
  explicit Parameter(SystemSetup& setup)
      : channel(&setup.channel_reader(&channel_of<ListWriter<std::remove_const_t<T>>>, "List",
                                      !std::is_const_v<T>)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(List<T>{channel->values<T>()});
  }
  Channel* channel;
};

template <class T>
struct Parameter<Queue<T>> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup)
      : channel(&setup.channel_reader(&channel_of<QueueWriter<T>>, "Queue", true)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(Queue<T>(channel->values<const T>(), channel->done));
  }
  Channel* channel;
};

template <class Key, class Value>
struct Parameter<MultiMap<Key, Value>> {
  using Entry = MapEntry<Key, Value>;
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup)
      : channel(&setup.channel_reader(&channel_of<MultiMapWriter<Key, Value>>, "MultiMap", false)) {
  }
  void prepare() const {
    const std::span<Entry> entries = channel->values<Entry>();
    if (channel->done == entries.size()) {
      return;
    }
    for (; channel->done < entries.size(); ++channel->done) {
      entries[channel->done].place = channel->done;
    }
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
      return a.key == b.key ? a.place < b.place : a.key < b.key;
    });
  }
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(MultiMap<Key, Value>(channel->values<const Entry>()));
  }
  Channel* channel;
};

}  // namespace orrery::detail
