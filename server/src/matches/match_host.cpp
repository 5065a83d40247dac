#include "matches/match_host.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <orrery/protocol/json.hpp>
#include <orrery/protocol/printable.hpp>

#include "base/world_name.hpp"
#include "simulation/parcel.hpp"

namespace orrery::server {
namespace {

/// The entity's components but its Finish, as one JSON object.
std::string result_of(const World& world, Entity entity) {
  std::vector<const ComponentType*> types;
  for (const ComponentType* type : world.storage().registry().types()) {
    if (type != &component_type<matches::Finish> && !type->per_chunk &&
        world.storage().find(entity, *type) != nullptr) {
      types.push_back(type);
    }
  }
  std::ranges::sort(types, {}, &ComponentType::name);
  const Parcel parcel = pack_components(world, entity, types);
  std::string members;
  for (const detail::SavedColumn& column : parcel.tables.front().columns) {
    members += fmt::format("{}{}: {}", members.empty() ? "" : ", ",
                           protocol::json_string(parcel.types[column.values.type].name),
                           column_as_json(parcel, column.values));
  }
  return "{" + members + "}";
}

}  // namespace

MatchHost::Accounts::Accounts(MatchContext context)
    : writer(context),
      requests(context, writer),
      finishes(context.world()),
      locks(context.world()) {}

MatchHost::MatchHost(MatchContext context, std::vector<std::string> drops, std::uint64_t identity)
    : context_(context),
      signals_(&context.state->match),
      identity_(identity),
      joins_(context, std::move(drops)),
      accounts_(context.rules() != nullptr ? std::make_unique<Accounts>(context) : nullptr) {
  signals_->keeps_accounts = accounts_ != nullptr;
  signals_->players = context.sessions->players();
  context.sessions->screen = [this](JoinRequest& request) { return joins_.take(request); };
  if (accounts_) {
    context.cluster->store().expect_work();
    if (!context.rules()->profile().empty()) {
      context.cluster->warn_if_forgetful();
    }
  }
}

MatchHost::~MatchHost() { context_.sessions->screen = nullptr; }

void MatchHost::note_change() const { context_.cluster->note_change(); }

bool MatchHost::must_tick() const {
  return !signals_->over && (signals_->ending || signals_->removed || signals_->idle);
}

void MatchHost::begin() {
  for (const Entity player :
       Query<With<Player>, Including<Disabled>>(context_.world()).entities()) {
    if (context_.rules()->is_outdated(player)) {
      context_.sessions->expel(player,
                               {protocol::Reason::kicked,
                                "the game keeps other things in its profiles now: join again"});
    }
  }
  const QueueRule* queue =
      context_.cluster->matchmaker().queue_named(queue_of(context_.state->name));
  if (queue != nullptr && !context_.world().holder<matches::Match>()) {
    context_.simulation->apply({.kind = Entry::Kind::match,
                                .sequence = queue->min_players,
                                .seen = queue->max_players,
                                .name = queue->name});
  }
}

void MatchHost::before_tick(TimePoint now) {
  if (signals_->removed) {
    begin_end(is_match_name(context_.state->name)
                  ? protocol::Goodbye{protocol::Reason::finished, "the match has been removed"}
                  : world_has_ended);
  } else if (signals_->idle) {
    begin_end({protocol::Reason::finished, "the world has been empty too long"});
  }
  if (!accounts_) {
    joins_.serve(now);
  } else {
    if (!std::exchange(begun_, true)) {
      begin();
    }
    const MatchSignals::Recalls recalls = signals_->take_recalls();
    accounts_->writer.take_answer(now);
    joins_.serve(now);
    if (!dismissed_) {
      accounts_->requests.serve(now);
    }
    accounts_->writer.heed(recalls);
    context_.sessions->hold_joins(accounts_->writer.in_doubt());
  }
  const std::uint64_t longest =
      std::uint64_t{transfer_seconds} * context_.world().settings().tick_rate;
  if (signals_->ending && !dismissed_ &&
      (!accounts_ || !accounts_->requests.has_transfers() ||
       context_.tick() - ending_since_ >= longest)) {
    dismissed_ = true;
    context_.sessions->dismiss(signals_->farewell);
  }
}

void MatchHost::begin_end(protocol::Goodbye farewell) {
  if (signals_->ending) {
    return;
  }
  ending_since_ = context_.tick();
  joins_.close();
  signals_->farewell = std::move(farewell);
  signals_->ending = true;
  context_.cluster->note_change();
}

void MatchHost::finish(Entity entity) {
  const std::string reason(context_.world().get<matches::Finish>(entity).reason.view());
  context_.log->info("the world has finished: " + reason);
  result_ = {fmt::format("{:016x}", identity_), protocol::printable(context_.state->name),
             context_.simulation->name(), reason, result_of(context_.world(), entity)};
  begin_end({protocol::Reason::finished, reason});
}

bool MatchHost::after_tick() {
  signals_->players = context_.sessions->players();
  if (!accounts_) {
    return false;
  }
  if (const bool locked = !accounts_->locks.empty(); signals_->locked.exchange(locked) != locked) {
    context_.cluster->note_change();
  }
  const bool finishes = !signals_->ending && !accounts_->finishes.empty();
  if (finishes) {
    finish(std::ranges::min(accounts_->finishes.entities()));
  }
  return finishes;
}

bool MatchHost::send_result(std::uint64_t durable_tick, TimePoint now) {
  if (is_ready(result_stored_)) {
    try {
      result_stored_.get();
      result_.reset();
    } catch (const StoreError&) {
      retry_at_ = now + MatchContext::retry;
    }
  }
  if (result_ && !result_stored_.valid() && durable_tick >= ending_since_ && now >= retry_at_) {
    result_stored_ = context_.cluster->store().ask(
        [result = *result_](Database& store) { put_result(store, result); });
  }
  return result_ && durable_tick < ending_since_;
}

bool MatchHost::send(std::uint64_t durable_tick, TimePoint now) {
  const bool write_waits = accounts_ && accounts_->writer.send(durable_tick, now);
  const bool result_waits = send_result(durable_tick, now);
  if (dismissed_ && context_.sessions->players() == 0 && !result_ &&
      (!accounts_ || context_.rules()->ledger().rows.empty())) {
    signals_->over = true;
  }
  return write_waits || result_waits;
}

void MatchHost::close(std::uint64_t durable_tick) {
  send_result(durable_tick, Clock::now() + MatchContext::retry);
  if (accounts_) {
    accounts_->writer.close(durable_tick);
  }
}

}  // namespace orrery::server
