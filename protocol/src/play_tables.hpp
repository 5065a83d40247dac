// The parts of play.hpp that the other messages, and the decoders, need.
#pragma once

#include <orrery/protocol/messages.hpp>

#include "tables.hpp"

namespace orrery::protocol {

flatbuffers::Offset<wire::StructSchema> put_struct(Builder& builder, const StructSchema& schema);
StructSchema get_struct(const wire::StructSchema& table);

// These give Unknown for a message that is not one of play.hpp.
ClientMessage get_play_message(const wire::ClientFrame& frame, std::size_t frame_size);
ServerMessage get_play_message(const wire::ServerFrame& frame, std::size_t frame_size);

}  // namespace orrery::protocol
