// The strings, lists and field schemas that many messages have, into FlatBuffers and out again.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "envelope.hpp"
#include "limit.hpp"

namespace orrery::protocol {

template <class Table>
using Tables = flatbuffers::Vector<flatbuffers::Offset<Table>>;

/// Cuts what does not fit.
flatbuffers::Offset<flatbuffers::String> put_text(Builder& builder, std::string_view text);
/// Throws ProtocolError if it does not fit.
flatbuffers::Offset<flatbuffers::String> put_name(Builder& builder, const std::string& name);
std::string get_text(const flatbuffers::String* text, std::size_t limit = max_text_bytes);

template <class Item, class Put>
auto put_all(Builder& builder, const std::vector<Item>& items, std::size_t limit,
             const std::string& what, Put put) {
  check_limit(items.size(), limit, what);
  std::vector<decltype(put(builder, items.front()))> offsets(items.size());
  std::ranges::transform(items, offsets.begin(),
                         [&](const Item& item) { return put(builder, item); });
  return vector_or_absent(builder, offsets);
}

template <class Table, class Get>
auto get_all(const Tables<Table>* tables, std::size_t limit, const char* what, Get get) {
  check_limit(size_of(tables), limit, what);
  std::vector<std::invoke_result_t<Get, const Table&>> items(size_of(tables));
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index] = get(*tables->Get(index));
  }
  return items;
}

flatbuffers::Offset<wire::FieldSchema> put_field(Builder& builder, const FieldSchema& field);
FieldSchema get_field(const wire::FieldSchema& table);

}  // namespace orrery::protocol
