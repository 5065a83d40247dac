// Prediction's part of the FlatBuffers tables.
#pragma once

#include <orrery/protocol/prediction.hpp>

#include "envelope.hpp"

namespace orrery::protocol {

flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> put_predictor_bytes(
    Builder& builder, const std::string& bytes);
std::string get_predictor_bytes(const flatbuffers::Vector<std::uint8_t>* bytes);
Prediction get_prediction(const wire::Prediction& table);

}  // namespace orrery::protocol
