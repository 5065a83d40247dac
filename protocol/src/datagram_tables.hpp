// The datagram lane's part of the FlatBuffers tables.
#pragma once

#include <orrery/protocol/datagrams.hpp>

#include "envelope.hpp"

namespace orrery::protocol {

DatagramOffer get_offer(const wire::DatagramOffer& table);

}  // namespace orrery::protocol
