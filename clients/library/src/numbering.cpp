#include "numbering.hpp"

#include <algorithm>
#include <utility>

#include <orrery/protocol/error.hpp>

namespace orrery::client::detail {
namespace {

std::size_t bytes_of(const protocol::Schema& schema) {
  std::size_t bytes = 0;
  for (const protocol::ComponentSchema& component : schema) {
    bytes += sizeof component + component.name.size();
    for (const protocol::FieldSchema& field : component.fields) {
      bytes += sizeof field + field.name.size();
      for (const protocol::Enumerator& enumerator : field.enumerators) {
        bytes += sizeof enumerator + enumerator.name.size();
      }
    }
  }
  return bytes;
}

}  // namespace

void Numbering::adopt(const protocol::Schema& server) {
  protocol::Schema grown = schema_;
  std::vector<Place> places(grown.size());
  std::vector<std::size_t> own_components;
  for (const protocol::ComponentSchema& component : server) {
    const std::size_t own = protocol::find_component(grown, component.name).value_or(grown.size());
    if (own == grown.size()) {
      grown.push_back({component.name, {}});
      places.emplace_back();
    }
    places[own] = merge(grown[own], component);
    places[own].component = own_components.size();
    own_components.push_back(own);
    if (grown.size() > 2 * protocol::max_components ||
        grown[own].fields.size() > 2 * protocol::max_fields) {
      throw protocol::ProtocolError("the server has come back with too many new names",
                                    protocol::Reason::too_large);
    }
  }
  share_.take(bytes_of(schema_));
  earlier_.push_back(std::exchange(schema_, std::move(grown)));
  places_ = std::move(places);
  own_components_ = std::move(own_components);
}

Numbering::Place Numbering::merge(protocol::ComponentSchema& own,
                                  const protocol::ComponentSchema& server) {
  std::vector<protocol::FieldSchema> fields = std::move(own.fields);
  Place place{.fields = std::vector<std::optional<std::size_t>>(fields.size())};
  for (std::size_t first = 0, end = 0; first < server.fields.size(); first = end) {
    end = protocol::end_of_value(server.fields, first);
    const std::string& name = server.fields[first].name;
    auto at = static_cast<std::size_t>(
        std::ranges::find(fields, name, &protocol::FieldSchema::name) - fields.begin());
    if (at == fields.size()) {
      fields.resize(at + end - first, {name});
      place.fields.resize(fields.size());
    }
    // A text that has grown cannot have more fields here, because others follow it.
    for (std::size_t field = first; field < end && at < fields.size() && fields[at].name == name;
         ++field, ++at) {
      fields[at] = server.fields[field];
      place.fields[at] = field;
    }
  }
  place.same_fields = fields == server.fields;
  own = server;
  own.fields = std::move(fields);
  return place;
}

}  // namespace orrery::client::detail
