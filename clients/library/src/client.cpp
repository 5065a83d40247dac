#include <tuple>

#include <orrery/client/client.hpp>
#include <orrery/client/matches.hpp>

#include "connection.hpp"

namespace orrery::client {
namespace {

template <class Message>
void require_valid(const Message& message) {
  try {
    protocol::encode(message);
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
    if (const auto& reason = connection.session().finished(); ending && reason) {
      throw MatchFinished(*ending, *reason);
    }
    if (ending) {
      throw ConnectionError(*ending);
    }
  }

  /// Not for ever: the server may send faster than this can read.
  void take_what_has_arrived() {
    constexpr int most_reads = 256;
    for (int reads = 0; reads < most_reads && io.poll_one() != 0; ++reads) {
    }
  }

  /// Inside a callback it cannot wait, and gives the answer as it is.
  template <class Condition>
  bool wait_until(Clock::time_point deadline, const Condition& done) {
    while (!done() && !io.get_executor().running_in_this_thread()) {
      throw_if_ended();
      if (io.run_one_until(deadline) == 0 && !ending) {
        // With no time to wait, Asio does not even look.
        take_what_has_arrived();
        break;
      }
    }
    return done();
  }

  [[nodiscard]] Participant& participant() { return connection.session().participant(); }

  /// It came by a queue, and has not been admitted yet.
  [[nodiscard]] bool has_no_seat() const {
    const Session& session = connection.session();
    return !session.options().queue.empty() && session.participant().entity() == 0;
  }

  /// A payload or a predictor that does not fit the world that it is sent to ends the client.
  template <class Work>
  void ending_on_mistake(const Work& work) {
    try {
      work();
    } catch (const std::invalid_argument& mistake) {
      connection.hang_up();
      ending = mistake.what();
      throw;
    }
  }

  asio::io_context io{1};
  Connection connection;
  std::optional<std::string> ending;
  std::uint64_t snapshots_reported = 0;
};

Client::Client(const Address& address, const std::string& name, Options options) {
  require_valid(
      protocol::Hello{.views = options.views, .token = options.token, .world = options.world});
  require_valid(protocol::Join{.resume = options.resume, .service = options.service});
  state_ = std::make_unique<State>(name, std::move(options));
  state_->connection.open(address, resolve(address));
  while (!state_->connection.session().ready() && !waiting()) {
    state_->throw_if_ended();
    state_->io.run_one();
  }
}

Client::~Client() = default;

bool Client::poll(std::chrono::milliseconds timeout) {
  const auto fresh = [this] { return statistics().snapshots != state_->snapshots_reported; };
  const Clock::time_point deadline = Clock::now() + timeout;
  state_->ending_on_mistake([&] {
    while (!fresh() && state_->io.run_one_until(deadline) != 0) {
    }
    state_->take_what_has_arrived();
  });
  if (!fresh()) {
    state_->throw_if_ended();
    return false;
  }
  state_->snapshots_reported = statistics().snapshots;
  return true;
}

void Client::set_views(std::vector<protocol::View> views) {
  require_valid(protocol::SetViews{0, views});
  state_->connection.set_views(std::move(views));
}

bool Client::in_step() const { return state_->connection.session().in_step(); }

double Client::server_tick() const {
  return state_->connection.session().server_tick(Clock::now());
}

double Client::render_tick() { return state_->connection.session().render_tick(Clock::now()); }

bool Client::paused() const { return state_->connection.session().paused(); }

bool Client::connected() const { return state_->connection.session().ready(); }

std::optional<std::vector<std::byte>> Client::fetch_asset(const std::string& sha256,
                                                          std::chrono::milliseconds timeout) {
  // It may be one of `server().assets`, which a new connection replaces.
  const std::string hash(sha256.begin(), sha256.end());
  Downloads& downloads = state_->connection.session().downloads();
  const Clock::time_point deadline = Clock::now() + timeout;
  // Meanwhile the server may come back without it, or the predictor may take it.
  while (true) {
    downloads.want(hash, server());
    state_->connection.write();
    if (!state_->wait_until(deadline, [&] { return !downloads.arriving(hash); })) {
      return std::nullopt;
    }
    if (auto bytes = downloads.take(hash)) {
      return bytes;
    }
  }
}

std::uint64_t Client::send(const protocol::Struct& command, std::uint64_t sequence) {
  state_->throw_if_ended();
  if (state_->has_no_seat()) {
    throw std::invalid_argument("it is still waiting for a match: poll until it is connected");
  }
  state_->wait_until(Clock::time_point::max(), [this] { return !state_->participant().full(); });
  sequence = state_->participant().send(command, sequence);
  state_->connection.write();
  return sequence;
}

bool Client::flush(std::chrono::milliseconds timeout) {
  return state_->wait_until(Clock::now() + timeout,
                            [this] { return state_->participant().unanswered() == 0; });
}

std::uint64_t Client::last_command() const { return state_->participant().last_command(); }

std::uint64_t Client::durable_command() const { return state_->participant().durable_command(); }

std::uint64_t Client::input_tick() const {
  return state_->connection.session().input_tick(Clock::now());
}

std::uint64_t Client::send_input(std::vector<protocol::Struct> inputs, std::uint64_t tick,
                                 std::uint64_t seen) {
  if (state_->has_no_seat()) {
    return 0;
  }
  const bool pinned = tick != 0;
  tick = pinned ? tick : input_tick();
  state_->participant().send_input({tick, std::move(inputs)}, seen != 0 ? seen : replica().tick(),
                                   pinned);
  state_->connection.write();
  state_->connection.session().fire_effects();
  return tick;
}

std::size_t Client::pace_input(const std::vector<protocol::Struct>& inputs,
                               std::optional<double> seen) {
  if (state_->has_no_seat()) {
    return 0;
  }
  // A mistake must show in each frame, and not only in those in which a tick is due.
  std::ignore = state_->participant().input_values(inputs);
  return pace_input_with([&](std::uint64_t /*tick*/) { return inputs; }, seen);
}

std::size_t Client::pace_input_with(
    const std::function<std::vector<protocol::Struct>(std::uint64_t)>& input_for,
    std::optional<double> seen) {
  if (state_->has_no_seat()) {
    return 0;
  }
  const std::size_t count = state_->connection.session().pace_input(input_for, seen, Clock::now());
  state_->connection.write();
  state_->connection.session().fire_effects();
  return count;
}

double Client::input_time() const { return state_->connection.session().input_time(); }

std::uint64_t Client::confirmed_input_tick() const {
  return state_->participant().confirmed_input_tick();
}

const std::deque<SentInput>& Client::unconfirmed_inputs() const {
  return state_->participant().unconfirmed_inputs();
}

Predictor& Client::predictor() {
  Predictor* loaded = state_->connection.session().predictor();
  if (loaded == nullptr) {
    throw std::invalid_argument("this client's options name no predictor");
  }
  return *loaded;
}

std::uint64_t Client::entity() const { return state_->participant().entity(); }

const std::string& Client::resume_token() const { return state_->participant().resume_token(); }

void Client::leave() {
  constexpr std::chrono::seconds patience{1};
  if (!state_->has_no_seat()) {
    state_->participant().require_player();
  }
  // A server that is still answering commands is not stalled.
  std::size_t unanswered = SIZE_MAX;
  const Clock::time_point deadline = Clock::now() + Connection::patience;
  while (state_->participant().unanswered() < unanswered && Clock::now() < deadline) {
    unanswered = state_->participant().unanswered();
    leave_within(patience);
  }
}

bool Client::leave_within(std::chrono::milliseconds timeout) {
  Participant& participant = state_->participant();
  if (state_->has_no_seat()) {
    state_->connection.hang_up();
    return true;
  }
  if (!participant.leaving()) {
    participant.leave();
    state_->connection.write();
  }
  state_->wait_until(Clock::now() + timeout, [this] { return state_->ending.has_value(); });
  return participant.has_left();
}

void Client::set_token(std::string token) {
  require_valid(protocol::Hello{.token = token});
  state_->connection.use_token([token = std::move(token)] { return token; });
}

std::optional<Client::Waiting> Client::waiting() const {
  const std::optional<protocol::Waiting>& told = state_->connection.session().route().waiting();
  return told ? std::optional(Waiting{told->waiting, told->needed}) : std::nullopt;
}

const std::string& Client::code() const { return state_->connection.session().route().code(); }

const std::string& Client::world() const { return state_->connection.session().route().world(); }

std::uint64_t Client::moves() const { return state_->connection.session().route().moves(); }

const std::optional<std::string>& Client::finished() const {
  return state_->connection.session().finished();
}

const protocol::Welcome& Client::server() const { return state_->connection.session().server(); }

const Replica& Client::replica() const { return state_->connection.session().replica(); }

const Statistics& Client::statistics() const { return state_->connection.session().statistics(); }

}  // namespace orrery::client
