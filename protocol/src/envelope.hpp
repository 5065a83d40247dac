// Wraps a built message in its root table and its frame.
#pragma once

#include <orrery_generated.h>

#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {

template <class Root>
Frame finish_frame(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Root> root) {
  builder.Finish(root, wire::ServerFrameIdentifier());
  return make_frame(std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())));
}

template <class Message>
Frame client_frame(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Message> message) {
  return finish_frame(
      builder, wire::CreateClientFrame(builder, wire::ClientMessageTraits<Message>::enum_value,
                                       message.Union()));
}

template <class Message>
Frame server_frame(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Message> message) {
  return finish_frame(
      builder, wire::CreateServerFrame(builder, wire::ServerMessageTraits<Message>::enum_value,
                                       message.Union()));
}

/// An absent vector counts as empty.
template <class T>
std::uint32_t size_of(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? vector->size() : 0;
}

}  // namespace orrery::protocol
