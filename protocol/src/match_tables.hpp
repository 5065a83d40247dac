// Matches' part of the FlatBuffers tables. A request or a destination that is empty is left out.
#pragma once

#include <orrery/protocol/matches.hpp>

#include "envelope.hpp"

namespace orrery::protocol {

/// It is left out if it is empty.
flatbuffers::Offset<flatbuffers::String> put_key(Builder& builder, const std::string& key,
                                                 const std::string& what);
flatbuffers::Offset<wire::MatchRequest> put_request(Builder& builder, const MatchRequest& request);
flatbuffers::Offset<wire::Destination> put_destination(Builder& builder, const Destination& place);

MatchRequest get_request(const wire::MatchRequest* table);
Destination get_destination(const wire::Destination* table);
Waiting get_waiting(const wire::Waiting& table);

}  // namespace orrery::protocol
