#include <orrery/client/client.hpp>

#include "connection.hpp"

namespace orrery::client {
namespace {

void require_valid(std::span<const protocol::View> views) {
  try {
    protocol::encode(protocol::SetViews{0, {views.begin(), views.end()}});
  } catch (const protocol::ProtocolError& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

struct Client::State {
  State(const std::string& name, Options options)
      : connection(io, Session(name, std::move(options)),
                   [this](const std::string& why) { ending = why; }) {}

  void throw_if_ended() const {
    if (ending) {
      throw ConnectionError(*ending);
    }
  }

  asio::io_context io{1};
  Connection connection;
  std::optional<std::string> ending;
  std::uint64_t snapshots_reported = 0;
};

Client::Client(const Address& address, const std::string& name, Options options) {
  require_valid(options.views);
  state_ = std::make_unique<State>(name, std::move(options));
  state_->connection.open(address, resolve(address));
  while (!state_->connection.session().welcomed()) {
    state_->throw_if_ended();
    state_->io.run_one();
  }
}

Client::~Client() = default;

bool Client::poll(std::chrono::milliseconds timeout) {
  const auto fresh = [this] { return statistics().snapshots != state_->snapshots_reported; };
  const Clock::time_point deadline = Clock::now() + timeout;
  while (!fresh() && state_->io.run_one_until(deadline) != 0) {
  }
  // Take what else has arrived, but not for ever: the server may send faster than this can read.
  constexpr int most_reads = 256;
  for (int reads = 0; reads < most_reads && state_->io.poll_one() != 0; ++reads) {
  }
  if (!fresh()) {
    state_->throw_if_ended();
    return false;
  }
  state_->snapshots_reported = statistics().snapshots;
  return true;
}

void Client::set_views(std::vector<protocol::View> views) {
  require_valid(views);
  state_->connection.set_views(std::move(views));
}

bool Client::in_step() const { return state_->connection.session().in_step(); }

double Client::server_tick() const {
  return state_->connection.session().server_tick(Clock::now());
}

const protocol::Welcome& Client::server() const { return state_->connection.session().server(); }

const Replica& Client::replica() const { return state_->connection.session().replica(); }

const Statistics& Client::statistics() const { return state_->connection.session().statistics(); }

}  // namespace orrery::client
