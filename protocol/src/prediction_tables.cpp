#include "prediction_tables.hpp"

#include "limit.hpp"

namespace orrery::protocol {

flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> put_predictor_bytes(
    Builder& builder, const std::string& bytes) {
  check_limit(bytes.size(), max_prediction_bytes, "bytes for a predictor");
  return bytes.empty() ? 0
                       : builder.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                              bytes.size());
}

std::string get_predictor_bytes(const flatbuffers::Vector<std::uint8_t>* bytes) {
  check_limit(size_of(bytes), max_prediction_bytes, "bytes for a predictor");
  return bytes != nullptr ? std::string(reinterpret_cast<const char*>(bytes->data()), bytes->size())
                          : std::string();
}

Frame encode(const Prediction& message) {
  Builder builder;
  const auto owned = put_predictor_bytes(builder, message.owned);
  const auto scenery = put_predictor_bytes(builder, message.scenery);
  return server_frame(
      builder, wire::CreatePrediction(builder, message.tick, message.input_tick, owned, scenery));
}

Prediction get_prediction(const wire::Prediction& table) {
  return {table.tick(), table.input_tick(), get_predictor_bytes(table.owned()),
          get_predictor_bytes(table.scenery())};
}

}  // namespace orrery::protocol
