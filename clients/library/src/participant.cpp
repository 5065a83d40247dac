#include "participant.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "loaded_predictor.hpp"
#include "recent_inputs.hpp"

namespace orrery::client {

using protocol::Use;

namespace {

/// No server has a struct of this number.
constexpr std::uint16_t no_struct = std::numeric_limits<std::uint16_t>::max();

}  // namespace

// One that no longer fits is still sent, as one that no server takes. So it is answered in its
// turn, and as a duplicate if the old server had applied it.
void Participant::translate(Command& command,
                            std::span<const protocol::StructSchema> structs) const {
  std::optional<protocol::Struct> named = protocol::to_struct(command.value, structs_);
  if (!named) {
    return;
  }
  // A field that had its default may well have been left out, so the server is free to lose it.
  const protocol::StructSchema& old = structs_[command.value.type];
  const std::optional<std::uint16_t> type = protocol::find_struct(structs, old.use, old.name);
  const protocol::Fields defaults =
      protocol::to_struct({command.value.type, old.defaults}, structs_).value_or(*named).fields;
  std::erase_if(named->fields, [&](const auto& field) {
    return type && std::ranges::count(defaults, field) != 0 &&
           std::ranges::count(structs[*type].fields, field.first, &protocol::FieldSchema::name) ==
               0;
  });
  try {
    command.value = protocol::to_value(*named, old.use, structs);
  } catch (const std::invalid_argument& error) {
    command.value = {no_struct};
    command.misfit = error.what();
  }
}

protocol::Join Participant::ask_to_join(const protocol::Welcome& welcome, bool as_new_player) {
  if (welcome.structs != structs_) {
    for (Command& command : undurable_) {
      translate(command, welcome.structs);
    }
    waiting_bytes_ = 0;
    for (Command& command : unanswered_) {
      translate(command, welcome.structs);
      waiting_bytes_ += command.bytes();
    }
    structs_ = welcome.structs;
  }
  server_is_durable_ = welcome.durable;
  protocol::Join join{.resume = as_new_player ? "" : resume_, .service = service_};
  if (payload_ && join.resume.empty() && service_.empty()) {
    join.payload = protocol::to_value({"", *payload_}, Use::join, structs_);
  }
  return join;
}

void Participant::admit(const protocol::Admitted& admitted) {
  admitted_ = true;
  entity_ = admitted.entity;
  resume_ = admitted.resume;
  grace_ = std::chrono::milliseconds(admitted.grace_ms);
  last_command_ = std::max(last_command_, admitted.last_command);
  for (; !undurable_.empty() && undurable_.back().sequence > admitted.last_command;
       undurable_.pop_back()) {
    waiting_bytes_ += undurable_.back().bytes();
    unanswered_.push_front(std::move(undurable_.back()));
  }
  frames_.push_back(protocol::encode(protocol::Commands{}));
}

bool Participant::settle(protocol::Answer& answer) {
  if (sent_ == 0 || unanswered_.front().sequence != answer.sequence) {
    return answer.sequence == 0;
  }
  Command command = std::move(unanswered_.front());
  unanswered_.pop_front();
  --sent_;
  waiting_bytes_ -= command.bytes();
  if (answer.outcome == protocol::Outcome::rejected && !command.misfit.empty()) {
    answer.reason = command.misfit;
  }
  if (server_is_durable_ && answer.outcome != protocol::Outcome::rejected) {
    command.tick = answer.tick;
    undurable_.push_back(std::move(command));
  }
  return true;
}

void Participant::note(const protocol::Snapshot& snapshot) {
  // Until it is admitted, it cannot know which of its commands this world has.
  if (!admitted_) {
    return;
  }
  while (!undurable_.empty() && undurable_.front().tick <= snapshot.durable_tick) {
    undurable_.pop_front();
  }
  while (!unconfirmed_.empty() && unconfirmed_.front().tick <= snapshot.input_tick) {
    unconfirmed_.pop_front();
  }
  if (std::exchange(confirmed_tick_, snapshot.input_tick) != snapshot.input_tick) {
    // It backs off quickly when input is late, and creeps forward when it is needlessly early.
    const double change = snapshot.input_lead > 2 ? -0.05 : 0;
    margin_ = std::clamp(margin_ + (snapshot.input_lead < 0 ? 0.5 : change), 1.0, 30.0);
  }
}

std::uint64_t Participant::durable_command() const {
  if (!server_is_durable_) {
    return 0;
  }
  const std::deque<Command>& doubtful = undurable_.empty() ? unanswered_ : undurable_;
  return doubtful.empty() ? last_command_ : doubtful.front().sequence - 1;
}

void Participant::disconnect() {
  admitted_ = false;
  sent_ = 0;
  frames_.clear();
  unconfirmed_.clear();
}

void Participant::write(std::vector<std::byte>& output) {
  if (!admitted_) {
    return;
  }
  for (protocol::Commands batch = next_batch(); !batch.values.empty(); batch = next_batch()) {
    frames_.push_back(protocol::encode(batch));
  }
  if (leaving_ && sent_ == unanswered_.size() && !std::exchange(leave_sent_, true)) {
    frames_.push_back(protocol::encode(protocol::Leave{}));
  }
  for (const protocol::Frame& frame : frames_) {
    output.insert(output.end(), frame.begin(), frame.end());
  }
  frames_.clear();
}

protocol::Commands Participant::next_batch() {
  const bool player = service_.empty();
  const std::size_t end =
      std::min(unanswered_.size(), player ? protocol::max_unanswered : sent_ + protocol::max_batch);
  std::size_t room = (player ? protocol::max_client_payload : protocol::max_service_payload) / 2;
  protocol::Commands batch{sent_ < end ? unanswered_[sent_].sequence : 0};
  for (; sent_ < end; ++sent_) {
    const Command& command = unanswered_[sent_];
    if (command.sequence != batch.first + batch.values.size() || command.bytes() > room) {
      break;
    }
    room -= command.bytes();
    batch.values.push_back(command.value);
  }
  return batch;
}

std::uint64_t Participant::send(const protocol::Struct& command, std::uint64_t sequence) {
  if (service_.empty()) {
    require_player();
  }
  const std::size_t most =
      service_.empty() ? protocol::max_player_data : protocol::max_service_data;
  if (command.data.size() > most) {
    throw std::invalid_argument("a command may have at most " + std::to_string(most) +
                                " bytes of data");
  }
  sequence = sequence != 0 ? sequence : last_command_ + 1;
  if (sequence <= last_command_) {
    throw std::invalid_argument("the sequence number " + std::to_string(sequence) +
                                " is not above the last, " + std::to_string(last_command_));
  }
  unanswered_.push_back(
      {sequence, protocol::to_value(command, service_.empty() ? Use::command : Use::service_command,
                                    structs_)});
  waiting_bytes_ += unanswered_.back().bytes();
  return last_command_ = sequence;
}

std::vector<protocol::Value> Participant::input_values(
    std::span<const protocol::Struct> inputs) const {
  require_player();
  std::vector<protocol::Value> values;
  for (const protocol::Struct& named : inputs) {
    values.push_back(protocol::to_value(named, Use::input, structs_));
  }
  return values;
}

void Participant::send_input(SentInput input, std::uint64_t seen, bool pinned,
                             std::uint8_t seen_fraction) {
  protocol::Input message{input.tick, seen, input_values(input.inputs), seen_fraction, pinned};
  if (!admitted_) {
    return;
  }
  if (recent_inputs_ != nullptr) {
    recent_inputs_->add(message);
  }
  frames_.push_back(protocol::encode(message));
  if (predictor_ != nullptr) {
    predictor_->add_input(message);
  }
  if (frames_.size() > protocol::max_input_lead) {
    frames_.pop_front();
  }
  const auto place = std::ranges::lower_bound(unconfirmed_, input.tick, {}, &SentInput::tick);
  if (place != unconfirmed_.end() && place->tick == input.tick) {
    *place = std::move(input);
  } else {
    unconfirmed_.insert(place, std::move(input));
  }
  if (unconfirmed_.size() > max_unconfirmed_inputs) {
    unconfirmed_.pop_front();
  }
}

void Participant::leave() {
  require_player();
  leaving_ = true;
}

void Participant::require_player() const {
  if (entity_ == 0 || !service_.empty() || leaving_) {
    throw std::invalid_argument("this client is not a player");
  }
}

}  // namespace orrery::client
