#include "datagram_tables.hpp"

#include "tables.hpp"

namespace orrery::protocol {

Frame encode(const DatagramOffer& message) {
  Builder builder;
  const auto identity = put_name(builder, message.identity);
  const auto key = put_name(builder, message.key);
  return server_frame(builder, wire::CreateDatagramOffer(builder, identity, key));
}

DatagramOffer get_offer(const wire::DatagramOffer& table) {
  DatagramOffer offer{get_text(table.identity(), max_lane_key_bytes),
                      get_text(table.key(), max_lane_key_bytes)};
  if (offer.identity.empty() || offer.key.size() < min_lane_key_bytes) {
    throw ProtocolError("a DatagramOffer must have an identity, and a key of at least " +
                        std::to_string(min_lane_key_bytes) + " bytes");
  }
  return offer;
}

}  // namespace orrery::protocol
