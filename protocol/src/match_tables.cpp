#include "match_tables.hpp"

#include "tables.hpp"

namespace orrery::protocol {

flatbuffers::Offset<flatbuffers::String> put_key(Builder& builder, const std::string& key,
                                                 const std::string& what) {
  check_limit(key.size(), max_key_bytes, "bytes in " + what);
  return key.empty() ? 0 : builder.CreateString(key);
}

flatbuffers::Offset<wire::MatchRequest> put_request(Builder& builder, const MatchRequest& request) {
  if (request == MatchRequest{}) {
    return 0;
  }
  const auto queue = put_key(builder, request.queue, "a queue's name");
  const auto party = put_key(builder, request.party, "a party's key");
  const auto code = put_key(builder, request.code, "a match's code");
  return wire::CreateMatchRequest(builder, queue, party, request.party_size, request.is_private,
                                  code);
}

flatbuffers::Offset<wire::Destination> put_destination(Builder& builder, const Destination& place) {
  if (place == Destination{}) {
    return 0;
  }
  const auto world = put_name(builder, place.world);
  const auto ticket = put_key(builder, place.ticket, "a ticket");
  const auto host = put_name(builder, place.host);
  const auto url = put_name(builder, place.url);
  return wire::CreateDestination(builder, world, ticket, host, place.port, place.http_port, url);
}

MatchRequest get_request(const wire::MatchRequest* table) {
  if (table == nullptr) {
    return {};
  }
  return {get_text(table->queue(), max_key_bytes), get_text(table->party(), max_key_bytes),
          table->party_size(), table->is_private(), get_text(table->code(), max_key_bytes)};
}

Destination get_destination(const wire::Destination* table) {
  if (table == nullptr) {
    return {};
  }
  return {get_text(table->world()), get_text(table->ticket(), max_key_bytes),
          get_text(table->host()),  table->port(),
          table->http_port(),       get_text(table->url())};
}

Waiting get_waiting(const wire::Waiting& table) {
  return {table.waiting(), table.needed(), get_text(table.code(), max_key_bytes)};
}

Frame encode(const Waiting& message) {
  Builder builder;
  return server_frame(builder,
                      wire::CreateWaiting(builder, message.waiting, message.needed,
                                          put_key(builder, message.code, "a match's code")));
}

}  // namespace orrery::protocol
