#include "players/player_connection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace orrery::server {

using protocol::ProtocolError;
using protocol::Reason;

PlayerConnection::~PlayerConnection() {
  queues_->close(client_);
  if (inbox_) {
    const std::scoped_lock lock(inbox_->mutex);
    inbox_->disconnected = true;
  }
}

void PlayerConnection::take(protocol::Join join) {
  if (inbox_) {
    throw ProtocolError("a second Join was sent");
  }
  service_ = !join.service.empty();
  if (granted_.role != (service_ ? Role::service : Role::player)) {
    throw ProtocolError(std::string("it takes a token with the role ") +
                            (service_ ? "service" : "player") + " to join as one",
                        Reason::unauthorised);
  }
  if (service_ && !granted_.subject.empty() && granted_.subject != join.service) {
    throw ProtocolError("the token is for another service", Reason::unauthorised);
  }
  if (join.payload && !join.payload->data.empty()) {
    throw ProtocolError("a join payload takes no data");
  }
  mailbox_->limit *= service_ ? 8 : 1;
  inbox_ = std::make_shared<Inbox>();
  inbox_->predicts = predicts_ && !service_;
  inbox_->round_trip_seconds = round_trip_.seconds();
  if (!queues_->arrive({client_, std::move(join), std::move(granted_), origin_, inbox_, ticket_})) {
    throw ProtocolError("too many are waiting to join", Reason::server_full);
  }
}

void PlayerConnection::require_admitted(bool players_only) const {
  if (!mailbox_->admitted || (players_only && service_)) {
    throw ProtocolError(players_only ? "only a player that has been admitted may send that"
                                     : "commands may only follow Admitted");
  }
}

void PlayerConnection::take(protocol::Commands commands) {
  require_admitted(false);
  const std::size_t count = commands.values.size();
  if (count != 0 && (commands.first <= last_sequence_ || commands.first > UINT64_MAX - count)) {
    throw ProtocolError("commands' sequence numbers must rise");
  }
  const std::scoped_lock lock(inbox_->mutex);
  inbox_->confirmed = true;
  if (!service_ && inbox_->commands.size() + count > protocol::max_unanswered) {
    throw ProtocolError("a player may have at most " + std::to_string(protocol::max_unanswered) +
                            " commands with no answer",
                        Reason::too_large);
  }
  for (protocol::Value& value : commands.values) {
    if (!service_ && value.data.size() > protocol::max_player_data) {
      throw ProtocolError("a player's command may have at most " +
                              std::to_string(protocol::max_player_data) + " bytes of data",
                          Reason::too_large);
    }
    last_sequence_ = commands.first++;
    inbox_->commands.push_back({last_sequence_, std::move(value)});
    inbox_->command_bytes += inbox_->commands.back().bytes();
  }
}

void PlayerConnection::take(protocol::Input input, const InputArrival& arrival) {
  require_admitted(true);
  constexpr std::size_t max_input_words = 512;
  const auto add_size = [](std::size_t sum, const protocol::Value& value) {
    return sum + 8 + value.words.size() + value.data.size();
  };
  if (std::accumulate(input.values.begin(), input.values.end(), std::size_t{0}, add_size) >
      max_input_words) {
    throw ProtocolError("one tick's input may have at most 4 KiB", Reason::too_large);
  }
  const std::uint64_t next_tick = arrival.next_tick;
  input_lead_ = static_cast<std::int32_t>(
      std::clamp(static_cast<double>(input.tick) - static_cast<double>(next_tick), -1e6, 1e6));
  if (tightest_input_ == 0 || input_lead_ < tightest_lead_) {
    tightest_input_ = input.tick;
    tightest_lead_ = input_lead_;
  }
  const std::scoped_lock lock(inbox_->mutex);
  inbox_->confirmed = true;
  if (!input.pinned && runaway_clock_.note(input.tick, arrival)) {
    inbox_->inputs.drop_unpinned();
    input.tick = next_tick;
  }
  if (!inbox_->inputs.add(std::move(input), next_tick)) {
    inbox_->complaint =
        "an input may be at most " + std::to_string(protocol::max_input_lead) + " ticks ahead";
  }
}

void PlayerConnection::report_tightest_input(protocol::Snapshot& snapshot) {
  snapshot.tightest_input = std::exchange(tightest_input_, 0);
  snapshot.tightest_lead = std::exchange(tightest_lead_, 0);
}

void PlayerConnection::take(protocol::Leave /*leave*/) {
  require_admitted(true);
  const std::scoped_lock lock(inbox_->mutex);
  inbox_->leaving = true;
}

void PlayerConnection::note_snapshot() {
  if (predicts_ && inbox_) {
    const std::scoped_lock lock(inbox_->mutex);
    inbox_->prediction_due = true;
  }
}

void PlayerConnection::want_states(bool wanted) {
  if (inbox_ && std::exchange(wants_states_, wanted) != wanted) {
    const std::scoped_lock lock(inbox_->mutex);
    inbox_->wants_states = wanted;
  }
}

void PlayerConnection::note_round_trip(Clock::duration delay, TimePoint now) {
  round_trip_.add(delay, now);
  if (inbox_) {
    const std::scoped_lock lock(inbox_->mutex);
    inbox_->round_trip_seconds = round_trip_.seconds();
  }
}

bool PlayerConnection::waits_for(std::size_t command_bytes, std::size_t mail_bytes) const {
  if (!is_service()) {
    return false;
  }
  const std::scoped_lock lock(inbox_->mutex);
  return inbox_->command_bytes >= command_bytes || mailbox_->bytes >= mail_bytes;
}

}  // namespace orrery::server
