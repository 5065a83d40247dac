// Wraps a built message in its root table and its frame, and moves vectors in and out of one.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include <orrery_generated.h>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

using Builder = flatbuffers::FlatBufferBuilder;

/// For a block, whose size is not known until it is finished. Past 2 GiB a builder would overrun
/// its buffer, so this one throws ProtocolError once it is well past `max_bytes`. From then on it
/// is wrong about the size of its buffer, and may only be destroyed.
inline Builder block_builder(std::size_t max_bytes) {
  struct Bounded : flatbuffers::DefaultAllocator {
    explicit Bounded(std::size_t bytes) : limit(bytes) {}

    std::uint8_t* allocate(std::size_t size) override {
      // A builder asks for less than twice what it needs.
      check_length(size / 2, limit);
      return DefaultAllocator::allocate(size);
    }

    std::size_t limit;
  };
  constexpr std::size_t first_size = 1024;
  constexpr bool owns_it = true;
  return Builder(first_size, new Bounded(std::clamp(max_bytes, first_size, max_server_payload)),
                 owns_it);
}

template <class Root>
void finish_frame(Builder& builder, flatbuffers::Offset<Root> root, std::vector<std::byte>& bytes) {
  builder.Finish(root, wire::ServerFrameIdentifier());
  append_frame(std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())), bytes);
}

template <class Message>
Frame client_frame(Builder& builder, flatbuffers::Offset<Message> message) {
  constexpr auto kind = wire::ClientMessageTraits<Message>::enum_value;
  Frame frame;
  finish_frame(builder, wire::CreateClientFrame(builder, kind, message.Union()), frame);
  return frame;
}

template <class Message>
void append_server_frame(Builder& builder, flatbuffers::Offset<Message> message,
                         std::vector<std::byte>& bytes) {
  constexpr auto kind = wire::ServerMessageTraits<Message>::enum_value;
  finish_frame(builder, wire::CreateServerFrame(builder, kind, message.Union()), bytes);
}

template <class Message>
Frame server_frame(Builder& builder, flatbuffers::Offset<Message> message) {
  Frame frame;
  append_server_frame(builder, message, frame);
  return frame;
}

/// An absent vector counts as empty.
template <class T>
std::uint32_t size_of(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? vector->size() : 0;
}

template <class T>
flatbuffers::Offset<flatbuffers::Vector<T>> vector_or_absent(Builder& builder,
                                                             const std::vector<T>& items) {
  return items.empty() ? 0 : builder.CreateVector(items);
}

/// The verifier does not check that 8-byte elements are aligned, so they are read by copying.
template <class T>
void copy_out(const flatbuffers::Vector<T>* vector, std::vector<T>& items) {
  items.resize(size_of(vector));
  if (!items.empty()) {
    std::memcpy(items.data(), vector->Data(), items.size() * sizeof(T));
  }
}

inline Part checked_part(std::uint64_t number) {
  if (number >= part_count) {
    throw ProtocolError("there is no part " + std::to_string(number));
  }
  return static_cast<Part>(number);
}

}  // namespace orrery::protocol
