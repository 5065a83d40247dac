#include <algorithm>
#include <utility>

#include <orrery/protocol/dump.hpp>

#include "change_report.hpp"
#include "datagram_poses.hpp"
#include "records.hpp"
#include "writable_replica.hpp"

namespace orrery::client {

struct Replica::State {
  State(protocol::Schema own_schema, EntityCallbacks own_callbacks, protocol::MemoryBudget* limit)
      : schema(std::move(own_schema)),
        callbacks(std::move(own_callbacks)),
        budget(limit != nullptr ? limit : &unlimited),
        numbering(schema, *budget) {
    start_empty();
  }

  void start_empty() {
    detail::Records::Witness witness;
    if (callbacks.entered || callbacks.changed || callbacks.left || callbacks.destroyed) {
      witness = [this](std::uint64_t id, bool destroyed) { report->note(*records, id, destroyed); };
    }
    records.reset();
    report.reset();
    records = std::make_unique<detail::Records>(schema, numbering, *budget, std::move(witness));
    report = std::make_unique<detail::ChangeReport>(schema, *budget);
    complete = false;
  }

  /// The server's, as it is now.
  protocol::Schema schema;
  EntityCallbacks callbacks;
  protocol::MemoryBudget unlimited;
  protocol::MemoryBudget* budget;
  detail::Numbering numbering;
  std::unique_ptr<detail::Records> records;
  std::unique_ptr<detail::ChangeReport> report;
  std::uint64_t tick = 0;
  std::uint64_t world_serial = 0;
  bool complete = false;
  std::shared_ptr<detail::DatagramPoses> datagram_poses;
};

Replica::Replica(std::unique_ptr<State> state) : state_(std::move(state)) {}

Replica::~Replica() = default;

const protocol::Schema& Replica::schema() const { return state_->numbering.schema(); }

std::uint64_t Replica::tick() const { return state_->tick; }

bool Replica::complete() const { return state_->complete; }

std::size_t Replica::size() const { return state_->records->size(); }

std::uint64_t Replica::world_serial() const { return state_->world_serial; }

void Replica::each(const std::function<void(EntityView)>& visit) const {
  state_->records->each([&](detail::Record record) { visit({*state_->records, record}); });
}

std::optional<EntityView> Replica::find(std::uint64_t id) const {
  const detail::Record record = state_->records->find(id, protocol::Part::main);
  if (record.stream == nullptr) {
    return std::nullopt;
  }
  return EntityView(*state_->records, record);
}

void Replica::dump(const std::string& path) const {
  std::vector<std::pair<std::uint64_t, EntityView>> entities;
  each([&](EntityView entity) { entities.emplace_back(entity.id(), entity); });
  std::ranges::sort(entities, {}, [](const auto& entry) { return entry.first; });

  protocol::DumpWriter writer(path, state_->schema);
  writer.tick(tick());
  for (const auto& [id, entity] : entities) {
    writer.entity(id);
    for (std::size_t component = 0; component < state_->schema.size(); ++component) {
      if (const std::size_t own = state_->numbering.own_component(component); entity.has(own)) {
        const auto [stream, slot] = state_->records->find(id, state_->schema[component].part);
        writer.component(component, stream->state.table(component).words(slot),
                         entity.enabled(own));
      }
    }
  }
  writer.close();
}

std::shared_ptr<const detail::DatagramPoses> Replica::poses_from_datagrams() const {
  return state_->datagram_poses;
}

detail::DatagramPoses& WritableReplica::datagram_poses() {
  if (!state_->datagram_poses) {
    state_->datagram_poses = std::make_shared<detail::DatagramPoses>();
  }
  return *state_->datagram_poses;
}

WritableReplica::WritableReplica(protocol::Schema schema, EntityCallbacks callbacks,
                                 protocol::MemoryBudget* budget)
    : Replica(std::make_unique<State>(std::move(schema), std::move(callbacks), budget)) {}

void WritableReplica::restart(const protocol::Schema& schema) {
  std::vector<std::uint64_t> ids;
  if (state_->callbacks.left) {
    each([&](EntityView entity) { ids.push_back(entity.id()); });
  }
  if (schema != state_->schema) {
    state_->numbering.adopt(schema);
    state_->records.reset();
    state_->report.reset();
    state_->schema = schema;
  }
  state_->start_empty();
  state_->datagram_poses.reset();
  std::ranges::for_each(ids, state_->callbacks.left);
}

void WritableReplica::change_world() {
  ++state_->world_serial;
  state_->tick = 0;
}

void WritableReplica::skip(const protocol::Snapshot& snapshot) {
  state_->tick = snapshot.tick;
  state_->complete = snapshot.lag == 0;
}

std::vector<std::uint64_t> WritableReplica::apply(const protocol::Snapshot& snapshot,
                                                  std::span<const protocol::Block> blocks,
                                                  protocol::BlockReader& reader) {
  std::vector<std::uint64_t> failed;
  try {
    failed = state_->records->apply(snapshot, blocks, reader);
  } catch (const protocol::ProtocolError&) {
    state_->start_empty();
    throw;
  }
  state_->tick = snapshot.tick;
  state_->complete = snapshot.lag == 0 && !state_->records->awaits_keyframes();
  state_->report->deliver(*state_->records, state_->callbacks);
  return failed;
}

}  // namespace orrery::client
