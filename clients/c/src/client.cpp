// The connection, and playing. The library's callbacks become notices that wait to be taken.
#include <algorithm>
#include <utility>

#include "guard.hpp"
#include "handles.hpp"

using namespace orrery;
using namespace orrery::c;
using client::EntityView;

namespace {

client::Client& with_room_for_notices(OrreryClient* handle) {
  constexpr std::size_t most_notices = 1'000'000;
  if (required(handle).notices.size() > most_notices) {
    throw std::runtime_error("over 1,000,000 notices wait: take them with orrery_next_notice");
  }
  return handle->client;
}

std::vector<protocol::Struct> inputs_of(const OrreryStruct* const* inputs, std::size_t count) {
  std::vector<protocol::Struct> values;
  for (const OrreryStruct* input : array_of(inputs, count)) {
    values.push_back(required(input));
  }
  return values;
}

}  // namespace

OrreryClient::OrreryClient(const client::Address& address, const OrreryOptions& options)
    : client(address, options.name, listening(options)) {}

client::Options OrreryClient::listening(const OrreryOptions& options) {
  client::Options result = options.client;
  const auto wanted = [&](std::uint32_t kind, auto& callback, auto handler) {
    if ((options.notices & kind) != 0) {
      callback = handler;
    }
  };
  const auto note = [this](std::uint32_t kind, std::uint64_t id, std::size_t component = 0) {
    notices.push_back({{kind, static_cast<std::int32_t>(component), id, 0, 0, nullptr, nullptr}});
  };
  wanted(ORRERY_ENTERED, result.on_entity.entered,
         [=](EntityView entity) { note(ORRERY_ENTERED, entity.id()); });
  wanted(ORRERY_CHANGED, result.on_entity.changed, [=](EntityView entity, std::size_t component) {
    note(ORRERY_CHANGED, entity.id(), component);
  });
  wanted(ORRERY_LEFT, result.on_entity.left, [=](std::uint64_t id) { note(ORRERY_LEFT, id); });
  wanted(ORRERY_DESTROYED, result.on_entity.destroyed,
         [=](std::uint64_t id) { note(ORRERY_DESTROYED, id); });
  wanted(ORRERY_ANSWER, result.on_answer, [this](const protocol::Answer& answer) {
    notices.push_back({{ORRERY_ANSWER, static_cast<std::int32_t>(answer.outcome), answer.entity,
                        answer.tick, answer.sequence, nullptr, nullptr},
                       answer.reason});
  });
  wanted(ORRERY_EVENT, result.on_event, [this](std::uint64_t tick, const protocol::Struct& event) {
    notices.push_back({{ORRERY_EVENT, 0, 0, tick, 0, nullptr, nullptr}, "", {event}});
  });
  if (options.interpolation) {
    result.on_snapshot = [&history = interpolation.emplace(options.interpolation_settings)](
                             const client::Replica& replica) { history.record(replica); };
  }
  return result;
}

int32_t orrery_connect(const char* address, const OrreryOptions* options,
                       OrreryClient** made) noexcept {
  return guarded([&] {
    required(made) = nullptr;
    *made = std::make_unique<OrreryClient>(client::Address::parse(text_of(address)),
                                           options != nullptr ? *options : OrreryOptions())
                .release();
  });
}

void orrery_close(OrreryClient* client) noexcept { delete client; }

int32_t orrery_poll(OrreryClient* client, uint32_t timeout_ms) noexcept {
  return guarded(
      [&] { return with_room_for_notices(client).poll(std::chrono::milliseconds(timeout_ms)); });
}

int32_t orrery_set_views(OrreryClient* client, const OrreryView* views, size_t count) noexcept {
  return guarded([&] { required(client).client.set_views(views_of(views, count)); });
}

int32_t orrery_connected(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.connected(); });
}

int32_t orrery_set_token(OrreryClient* client, const char* token) noexcept {
  return guarded([&] { required(client).client.set_token(text_of(token)); });
}

int32_t orrery_in_step(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.in_step(); });
}

uint64_t orrery_tick(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.replica().tick() : 0;
}

double orrery_server_tick(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.server_tick() : 0;
}

double orrery_render_tick(OrreryClient* client) noexcept {
  return client != nullptr ? client->client.render_tick() : 0;
}

int32_t orrery_paused(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.paused(); });
}

int32_t orrery_tick_rate(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.server().tick_rate; });
}

int32_t orrery_ticks_per_snapshot(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.server().ticks_per_snapshot; });
}

uint64_t orrery_desyncs(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.statistics().desyncs : 0;
}

int32_t orrery_next_notice(OrreryClient* client, OrreryNotice* notice) noexcept {
  return guarded([&] {
    required(notice) = {0, 0, 0, 0, 0, "", nullptr};
    if (required(client).notices.empty()) {
      return false;
    }
    client->taken = std::move(client->notices.front());
    client->notices.pop_front();
    *notice = client->taken.plain;
    notice->reason = client->taken.reason.c_str();
    notice->event = notice->kind == ORRERY_EVENT ? &client->taken.event : nullptr;
    return true;
  });
}

int32_t orrery_asset(const OrreryClient* client, int32_t index, OrreryAsset* got) noexcept {
  return guarded([&] {
    required(got) = {"", "", "", 0};
    const auto& assets = required(client).client.server().assets;
    if (index < 0 || index >= std::ssize(assets)) {
      return false;
    }
    const protocol::Welcome::Asset& asset = assets[static_cast<std::size_t>(index)];
    *got = {asset.name.c_str(), asset.sha256.c_str(), asset.sub_scene.c_str(), asset.size};
    return true;
  });
}

int32_t orrery_fetch_asset(OrreryClient* client, const char* sha256, uint32_t timeout_ms,
                           void* bytes, size_t capacity) noexcept {
  return guarded([&] {
    const std::string hash = text_of(sha256);
    const std::span room = array_of(static_cast<std::byte*>(bytes), capacity);
    const auto require_room = [&](std::uint64_t size) {
      if (size > capacity) {
        throw std::invalid_argument("the asset has " + std::to_string(size) +
                                    " bytes, and the capacity is " + std::to_string(capacity));
      }
    };
    for (const protocol::Welcome::Asset& asset : required(client).client.server().assets) {
      require_room(asset.sha256 == hash ? asset.size : 0);
    }
    const auto whole =
        with_room_for_notices(client).fetch_asset(hash, std::chrono::milliseconds(timeout_ms));
    if (whole) {
      // The server may no longer list it.
      require_room(whole->size());
      std::ranges::copy(*whole, room.begin());
    }
    return whole.has_value();
  });
}

uint64_t orrery_self(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.entity() : 0;
}

const char* orrery_resume_token(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.resume_token().c_str() : nullptr;
}

int32_t orrery_send(OrreryClient* client, const OrreryStruct* command,
                    uint64_t* sequence) noexcept {
  return guarded([&] {
    const std::uint64_t number = with_room_for_notices(client).send(required(command));
    if (sequence != nullptr) {
      *sequence = number;
    }
  });
}

int32_t orrery_send_numbered(OrreryClient* client, const OrreryStruct* command,
                             uint64_t sequence) noexcept {
  return guarded([&] {
    if (sequence == 0) {
      throw std::invalid_argument("sequence numbers start at 1");
    }
    with_room_for_notices(client).send(required(command), sequence);
  });
}

uint64_t orrery_durable_command(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.durable_command() : 0;
}

uint64_t orrery_last_command(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.last_command() : 0;
}

int32_t orrery_flush(OrreryClient* client, uint32_t timeout_ms) noexcept {
  return guarded(
      [&] { return with_room_for_notices(client).flush(std::chrono::milliseconds(timeout_ms)); });
}

int32_t orrery_send_input(OrreryClient* client, const OrreryStruct* const* inputs,
                          size_t count) noexcept {
  return guarded([&] { required(client).client.send_input(inputs_of(inputs, count)); });
}

int32_t orrery_pace_input(OrreryClient* client, const OrreryStruct* const* inputs, size_t count,
                          const double* seen) noexcept {
  return guarded([&] {
    return required(client).client.pace_input(
        inputs_of(inputs, count), seen != nullptr ? std::optional(*seen) : std::nullopt);
  });
}

double orrery_input_time(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.input_time() : 0;
}

uint64_t orrery_confirmed_input_tick(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.confirmed_input_tick() : 0;
}

int32_t orrery_unconfirmed_inputs(const OrreryClient* client, uint64_t* ticks,
                                  size_t capacity) noexcept {
  return guarded([&] {
    const auto& inputs = required(client).client.unconfirmed_inputs();
    const std::span room = array_of(ticks, capacity);
    for (std::size_t index = 0; index < std::min(inputs.size(), capacity); ++index) {
      room[index] = inputs[index].tick;
    }
    return inputs.size();
  });
}

const OrreryStruct* orrery_unconfirmed_input(OrreryClient* client, int32_t index,
                                             int32_t which) noexcept {
  const int32_t found = guarded([&] {
    const auto& inputs = required(client).client.unconfirmed_inputs();
    const auto tick = static_cast<std::size_t>(index);
    const auto place = static_cast<std::size_t>(which);
    if (tick >= inputs.size() || place >= inputs[tick].inputs.size()) {
      return false;
    }
    client->unconfirmed_input = {inputs[tick].inputs[place]};
    return true;
  });
  return found == 1 ? &client->unconfirmed_input : nullptr;
}

int32_t orrery_leave_within(OrreryClient* client, uint32_t timeout_ms) noexcept {
  return guarded(
      [&] { return required(client).client.leave_within(std::chrono::milliseconds(timeout_ms)); });
}

int32_t orrery_leave(OrreryClient* client) noexcept {
  return guarded([&] { required(client).client.leave(); });
}
