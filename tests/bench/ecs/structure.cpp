// The comparisons that create, destroy, add, remove, get and hold entities, and their targets.
#include "structure.hpp"

#include <fmt/format.h>

#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Entrant {
  enum class Side : std::uint8_t { arrays, entt, flecs, orrery };

  Side side;
  Form form;
  std::string name{};
};

Contender enter(const Entrant& entrant, Errand errand) {
  // Neither Debian nor conda-forge has flecs, so it is always missing.
  if (entrant.side == Entrant::Side::flecs) {
    return {entrant.name};
  }
  if (entrant.side == Entrant::Side::entt) {
#ifdef ORRERY_HAS_ENTT
    return entt_errand(entrant.name, errand);
#else
    return {entrant.name};
#endif
  }
  return entrant.side == Entrant::Side::arrays ? arrays_errand(errand)
                                               : orrery_errand(entrant.name, errand);
}

void compare_at_both_sizes(Report& report, const std::string& title, Chore chore,
                           const std::vector<Entrant>& entrants,
                           const std::vector<Target>& targets) {
  for (const std::size_t full_size : {100'000U, 1'000'000U}) {
    const std::size_t entities = report.quick() ? full_size / 100 : full_size;
    // Random order at the larger size takes EnTT most of a second a run.
    const bool slow = chore == Chore::destroy || entrants.back().form == Form::deferred;
    const int large_turns = slow ? 3 : 7;
    Comparison comparison{.title = fmt::format("{}: {} entities", title, entities),
                          .unit = "ns per entity",
                          .scale = 1e9 / static_cast<double>(entities),
                          .warm_up_runs = 2,
                          .turns = full_size == 100'000 ? 15 : large_turns,
                          .runs_per_turn = chore == Chore::get ? 5 : 1,
                          .targets = targets};
    comparison.turns = report.quick() ? 1 : comparison.turns;
    for (const Entrant& entrant : entrants) {
      comparison.contenders.push_back(enter(entrant, {chore, entrant.form, entities}));
    }
    report.measure(comparison);
  }
}

}  // namespace

void creation(Report& report) {
  using enum Entrant::Side;
  using enum Form;
  compare_at_both_sizes(report, "create with 3 components, bulk", Chore::create,
                        {{arrays, at_once}, {entt, at_once, "EnTT"}, {orrery, at_once, "Orrery"}},
                        {{"Orrery", faster_by, 8, "EnTT"}});
  compare_at_both_sizes(
      report, "create with 3 components, one by one", Chore::create,
      {{arrays, one_by_one}, {entt, one_by_one, "EnTT"}, {orrery, one_by_one, "Orrery"}},
      {{"Orrery", faster_by, 2, "EnTT"}});
}

void destruction(Report& report) {
  using enum Entrant::Side;
  using enum Form;
  compare_at_both_sizes(report, "destroy in random order", Chore::destroy,
                        {{arrays, shuffled},
                         {entt, at_once, "EnTT, range"},
                         {orrery, shuffled, "Orrery, one by one"},
                         {orrery, at_once, "Orrery, list"}},
                        {{"Orrery, list", faster_by, 2, "EnTT, range"}});
}

void add_and_remove(Report& report) {
  using enum Entrant::Side;
  using enum Form;
  compare_at_both_sizes(report, "add then remove 8 B on 4 components, in order",
                        Chore::add_and_remove,
                        {{arrays, one_by_one},
                         {entt, one_by_one, "EnTT"},
                         {orrery, one_by_one, "Orrery"},
                         {entt, at_once, "EnTT, insert and clear"},
                         {orrery, at_once, "Orrery, whole query"}},
                        {{"Orrery", costs_at_most, 2, "EnTT"},
                         {"Orrery, whole query", faster_by, 1, "EnTT, insert and clear"}});
  // EnTT has no deferred form.
  compare_at_both_sizes(report, "add then remove 8 B on 4 components, in random order",
                        Chore::add_and_remove,
                        {{orrery, shuffled, "Orrery, immediate"},
                         {flecs, deferred, "flecs, deferred"},
                         {orrery, deferred, "Orrery, deferred"}},
                        {{"Orrery, deferred", faster_by, 2, "flecs, deferred"}});
}

void get_by_id(Report& report) {
  using enum Entrant::Side;
  using enum Form;
  compare_at_both_sizes(
      report, "get by random id", Chore::get,
      {{arrays, shuffled},
       {entt, shuffled, "EnTT"},
       {orrery, shuffled, "Orrery"},
       {orrery, at_once, "Orrery, list"}},
      {{"Orrery", costs_at_most, 2, "EnTT"}, {"Orrery, list", faster_by, 1, "EnTT"}});
}

void storage_size(Report& report) {
  using enum Entrant::Side;
  using enum Form;
  constexpr double component_bytes =
      sizeof(PeerPosition) + sizeof(PeerVelocity) + sizeof(PeerRotation) + sizeof(PeerSerial);
  for (const std::size_t full_size : {100'000U, 1'000'000U}) {
    const std::size_t entities = report.quick() ? full_size / 100 : full_size;
    const Errand errand{Chore::hold, one_by_one, entities};
    const std::string title = fmt::format("ECS storage: {} entities", entities);
    const std::vector<double> bytes =
        report.measure({.title = title,
                        .unit = "B per entity",
                        .scale = 1 / static_cast<double>(entities),
                        .contenders = {enter({arrays, one_by_one}, errand),
                                       enter({entt, one_by_one, "EnTT"}, errand),
                                       enter({orrery, one_by_one, "Orrery"}, errand)}});
    report.add({.work = fmt::format("{}, beyond their components' {} B", title, component_bytes),
                .unit = "B per entity",
                .value = bytes.back() - component_bytes,
                .at_most = 32});
  }
}

}  // namespace orrery::bench
