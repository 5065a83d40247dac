#include "matches/cluster.hpp"

#include <algorithm>
#include <filesystem>

#include <orrery/protocol/printable.hpp>

#include "base/log.hpp"
#include "base/secret.hpp"
#include "exchange/world_directory.hpp"
#include "matches/account_name.hpp"
#include "store/leases.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::milliseconds longest_heartbeat{1000};
constexpr std::chrono::minutes tidying_interval{1};

StoreAddress address_of(const MatchOptions& options, const std::string& data_directory) {
  if (!options.store.empty()) {
    return StoreAddress::parse(options.store);
  }
  return {false, data_directory.empty()
                     ? ""
                     : (std::filesystem::path(data_directory) / store_file).string()};
}

}  // namespace

Cluster::Cluster(MatchOptions options, const std::string& data_directory, std::size_t max_worlds,
                 WorldDirectory& directory, Log& log)
    : options_(std::move(options)),
      address_(address_of(options_, data_directory)),
      max_worlds_(max_worlds),
      directory_(&directory),
      log_(&log),
      id_(random_hex(8)),
      lease_timeout_(static_cast<std::int64_t>(options_.lease_seconds * 1000)),
      matchmaker_(options_.queues, id_,
                  [this](const Whereabouts& world) { return route_to(world); }),
      store_(address_, [this](Database& store, bool first) { run_round(store, first); }, log) {}

Cluster::~Cluster() {
  if (store_.in_use()) {
    store_.stop_after([this](Database& store) { retire_server(store, id_); });
  }
}

void Cluster::start(std::uint16_t port, std::uint16_t http_port) {
  own_address_ = options_.advertised;
  own_address_.port = own_address_.port != 0 ? own_address_.port : port;
  own_address_.http_port = own_address_.http_port != 0 ? own_address_.http_port : http_port;
  if (address_.postgres && options_.advertised.host.empty()) {
    log_->warn(
        "with no --advertise, other servers send clients to this one's port on their own host");
  }
  options_.store.empty() && options_.queues.empty() ? store_.start_on_demand() : store_.start_now();
}

void Cluster::warn_if_forgetful() {
  if (address_.text.empty() && !warned_.exchange(true)) {
    log_->warn(
        "profiles are kept in memory, and will be lost when the server stops: give --data-dir, or "
        "set ORRERY_STORE");
  }
}

std::shared_ptr<QueuePlace> Cluster::enqueue(const protocol::Hello& hello,
                                             const std::string& account) {
  if (!is_account_name(account)) {
    throw protocol::ProtocolError(bad_account_name, protocol::Reason::refused);
  }
  if (!store_.up()) {
    throw protocol::ProtocolError(std::string(store_is_away), protocol::Reason::other);
  }
  return matchmaker_.enqueue(hello, account);
}

protocol::Destination Cluster::route_to(const Whereabouts& world) const {
  // One that advertises may be behind a load balancer, which would pick any server.
  const bool same_way = world.server == id_ && options_.advertised == protocol::Destination{};
  return same_way ? protocol::Destination{world.address.world} : world.address;
}

std::vector<WorldOrder> Cluster::take_orders() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(orders_, {});
}

void Cluster::close_order(const std::string& world, const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(orders_, [&](const WorldOrder& order) { return order.name == world; });
  closed_orders_[world] = problem;
}

void Cluster::note_change() {
  changed_ = true;
  store_.hurry();
}

void Cluster::drain() {
  draining_ = true;
  note_change();
  // A reservation that is asked for next may run before the next round.
  if (store_.in_use()) {
    store_.ask([this](Database& store) { beat(store); });
  }
}

void Cluster::run_round(Database& store, bool first) {
  const TimePoint now = Clock::now();
  // Whoever comes after a change, such as a drain, is seated only once the store has heard of it.
  const std::uint64_t arrivals = matchmaker_.arrivals();
  if (changed_.exchange(false) || first || now >= next_beat_) {
    next_beat_ = now + std::min(lease_timeout_ / 5, longest_heartbeat);
    store.transact([&] { beat(store); });
    matchmaker_.renew_listing(store);
  }
  if (first) {
    store.transact([&] { remove_tickets_of_forerunners(store, id_); });
  }
  if (now >= next_tidying_) {
    next_tidying_ = now + tidying_interval;
    store.transact([&] { tidy_store(store); });
  }
  pass_recalls(store);
  matchmaker_.run_round(store, arrivals);
  fetch_orders(store);
}

void Cluster::fetch_orders(Database& store) {
  std::unique_lock lock(mutex_);
  const std::map<std::string, std::string> closed = closed_orders_;
  lock.unlock();
  for (const auto& [world, problem] : closed) {
    fail_order(store, id_, world, problem);
  }
  std::vector<WorldOrder> orders = orders_for(store, id_);
  lock.lock();
  std::erase_if(orders,
                [&](const WorldOrder& order) { return closed_orders_.contains(order.name); });
  std::erase_if(closed_orders_, [&](const auto& entry) { return closed.contains(entry.first); });
  orders_ = std::move(orders);
}

void Cluster::beat(Database& store) {
  const std::vector<WorldStatus> all = directory_->all();
  ServerRow server{id_, own_address_};
  server.room = draining_ || directory_->held ? 0 : max_worlds_ - std::min(max_worlds_, all.size());
  for (const QueueRule& queue : options_.queues) {
    server.queues.push_back(queue.name);
  }
  std::vector<WorldRow> worlds;
  for (const WorldStatus& status : all) {
    if (status.stage == WorldStatus::Stage::failed && !status.unopened) {
      continue;
    }
    WorldRow& row = worlds.emplace_back(
        WorldRow{.name = protocol::printable(status.name), .locked = true, .unready = true});
    if (status.state && !status.state->match.ending) {
      const MatchSignals& match = status.state->match;
      row = {row.name,
             match.seats_taken(),
             match.locked || draining_ || status.state->paused,
             false,
             status.state->welcome.durable,
             match.keeps_accounts};
    } else if (status.state) {
      row.saved = false;
    }
    server.load += 1 + row.players;
  }
  put_server(store, server, lease_timeout_);
  put_worlds(store, id_, worlds);
}

void Cluster::pass_recalls(Database& store) {
  for (const Recall& recall : recalls_for(store, id_)) {
    const std::optional<WorldStatus> world = directory_->find(recall.world);
    if (world && !world->state) {
      continue;
    }
    if (world && world->state->match.keeps_accounts) {
      world->state->match.recall(recall.lease.holder, recall.lease.fence);
    } else {
      drop_lease(store, recall.lease);
    }
    forget_recall(store, id_, recall.lease);
  }
}

}  // namespace orrery::server
