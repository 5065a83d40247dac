// Fills a client's datagram with the movers that are nearest to it. It looks only at the streams of
// the client's subscription, which is what keeps audiences and view limits on this lane.
#pragma once

#include <vector>

#include "replication/feed.hpp"

namespace orrery::server {

/// Adds to an encoded ServerDatagram, nearest first, as many as fit. The update and the movers must
/// be those of one snapshot.
void append_nearest_movers(const SubscriptionUpdate& client, const MoversByStream& movers,
                           std::vector<std::byte>& datagram);

}  // namespace orrery::server
