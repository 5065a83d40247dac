// Asking for a match, and telling where the client has got to.
#include "guard.hpp"
#include "handles.hpp"

using namespace orrery::c;

int32_t orrery_options_set_queue(OrreryOptions* options, const char* name) noexcept {
  return guarded([&] { required(options).client.queue = text_of(name); });
}

int32_t orrery_options_set_party(OrreryOptions* options, const char* key, uint16_t size) noexcept {
  return guarded([&] {
    required(options).client.party = text_of(key);
    options->client.party_size = size;
  });
}

int32_t orrery_options_set_private(OrreryOptions* options, int32_t on) noexcept {
  return guarded([&] { required(options).client.is_private = on != 0; });
}

int32_t orrery_options_set_code(OrreryOptions* options, const char* code) noexcept {
  return guarded([&] { required(options).client.code = text_of(code); });
}

int32_t orrery_options_set_ticket(OrreryOptions* options, const char* ticket) noexcept {
  return guarded([&] { required(options).client.ticket = text_of(ticket); });
}

int32_t orrery_waiting(const OrreryClient* client, OrreryWaiting* got) noexcept {
  return guarded([&] {
    required(got) = {0, 0};
    const auto waiting = required(client).client.waiting();
    if (waiting) {
      *got = {waiting->waiting, waiting->needed};
    }
    return waiting.has_value();
  });
}

const char* orrery_code(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.code().c_str() : nullptr;
}

const char* orrery_world(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.world().c_str() : nullptr;
}

uint64_t orrery_moves(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.moves() : 0;
}

const char* orrery_finished(const OrreryClient* client) noexcept {
  if (client == nullptr) {
    return nullptr;
  }
  const std::optional<std::string>& reason = client->client.finished();
  return reason ? reason->c_str() : nullptr;
}
