// Asking for the datagram lane, and what has come of it.
#include "guard.hpp"
#include "handles.hpp"

using namespace orrery::c;

int32_t orrery_options_set_udp(OrreryOptions* options, int32_t on) noexcept {
  return guarded([&] { required(options).client.udp = on != 0; });
}

int32_t orrery_uses_udp(const OrreryClient* client) noexcept {
  return guarded([&] { return required(client).client.statistics().uses_udp; });
}

uint64_t orrery_datagrams(const OrreryClient* client) noexcept {
  return client != nullptr ? client->client.statistics().datagrams : 0;
}
