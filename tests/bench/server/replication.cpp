// What replicating the swarm scene costs in bytes and in CPU time, beside @colyseus/schema.
#include <cmath>

#include <fmt/format.h>

#include <orrery/ecs/random.hpp>

#include "own_replicator.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using protocol::Encoding;

Contender replicating(std::string name, const std::shared_ptr<Replicator>& replicator,
                      double Replicator::* measured) {
  if (!replicator) {
    return {std::move(name)};
  }
  return {.name = std::move(name),
          .run = [replicator] { replicator->advance(); },
          .result = [replicator] { return replicator->result(); },
          .meter = [replicator, measured] { return (*replicator).*measured; }};
}

void whole_world(Report& report, std::size_t movers, int turns) {
  const std::vector<protocol::View> everything;
  const auto packed = std::make_shared<OwnReplicator>(movers, Encoding::packed, everything);
  const auto plain = std::make_shared<OwnReplicator>(movers, Encoding::plain, everything);
  const auto floats = colyseus(movers, false, {});
  const auto shorts = colyseus(movers, true, {});
  const auto compare = [&](const char* what, const char* unit, double scale,
                           double Replicator::* measured, const std::vector<Target>& targets) {
    report.measure({fmt::format("replication: {} for {} movers, all in view", what, movers),
                    unit,
                    scale,
                    10,
                    turns,
                    4,
                    {replicating("Orrery, packed", packed, measured),
                     replicating("Orrery, plain", plain, measured),
                     replicating("Colyseus, float32", floats, measured),
                     replicating("Colyseus, 16-bit", shorts, measured)},
                    targets});
  };
  compare("change tracking and encoding", "CPU ms", 1e3, &Replicator::cpu_seconds,
          {{"Orrery, packed", faster_by, 12, "Colyseus, float32"}});
  compare("bytes on the socket", "B per mover", 1 / static_cast<double>(movers), &Replicator::bytes,
          {});

  const auto bytes_of = [&](auto snapshot) {
    const double before = packed->bytes;
    std::invoke(snapshot, *packed);
    return packed->bytes - before;
  };
  const double each = bytes_of(&Replicator::advance) / static_cast<double>(movers);
  report.add(Figure{"replication: bytes on the socket, packed", "B per mover", each, 1.5});
  const double at_rest = bytes_of(&OwnReplicator::snapshot);
  report.add(Figure{"replication: a snapshot in which nothing changed", "B", at_rest});
  report.add(Figure{"replication: entities that did not change", "blocks",
                    static_cast<double>(packed->state().feed.progress().blocks), 0});
}

void many_views(Report& report, std::size_t movers, std::size_t clients, int turns) {
  const double side = std::sqrt(1000);
  const auto reach = static_cast<float>((std::sqrt(static_cast<double>(movers)) - side) / 2);
  Random random(1);
  std::vector<protocol::View> views(clients);
  for (protocol::View& view : views) {
    view = {random.uniform(-reach, reach), random.uniform(-reach, reach), side, side};
  }
  report.measure(
      {fmt::format("replication: {} clients, each seeing 1000 of {} movers", clients, movers),
       "CPU ms",
       1e3,
       4,
       turns,
       2,
       {replicating("Orrery, packed",
                    std::make_shared<OwnReplicator>(movers, Encoding::packed, views),
                    &Replicator::cpu_seconds),
        replicating("Colyseus, StateView", colyseus(movers, false, views),
                    &Replicator::cpu_seconds)},
       {{"Orrery, packed", faster_by, 100, "Colyseus, StateView"}}});
}

}  // namespace

void replication(Report& report) {
  const bool quick = report.quick();
  whole_world(report, quick ? 4096 : 100'000, quick ? 1 : 11);
  many_views(report, quick ? 4096 : 100'000, quick ? 3 : 100, quick ? 1 : 7);
  one_more_client(report);
}

}  // namespace orrery::bench
