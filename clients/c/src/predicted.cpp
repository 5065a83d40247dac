// What the client's predictor has to show.
#include <algorithm>

#include "guard.hpp"
#include "handles.hpp"

using namespace orrery;
using namespace orrery::c;

int32_t orrery_options_set_predictor(OrreryOptions* options, const char* file) noexcept {
  return guarded([&] { required(options).client.predictor = text_of(file); });
}

int32_t orrery_predicted(OrreryClient* client, OrreryPredicted* entities,
                         size_t capacity) noexcept {
  return guarded([&] {
    const std::span<OrreryPredicted> room = array_of(entities, capacity);
    const std::vector<client::PredictedEntity> all = required(client).client.predictor().frame();
    for (std::size_t index = 0; index < std::min(all.size(), room.size()); ++index) {
      const client::PredictedEntity& own = all[index];
      OrreryPredicted& plain = room[index];
      plain.key = own.key;
      plain.entity = own.entity;
      std::ranges::copy(own.position, std::begin(plain.position));
      std::ranges::copy(own.rotation, std::begin(plain.rotation));
      std::ranges::copy(own.confirmed_position, std::begin(plain.confirmed_position));
      std::ranges::copy(own.confirmed_rotation, std::begin(plain.confirmed_rotation));
      plain.visible = own.visible ? 1 : 0;
    }
    return all.size();
  });
}

int32_t orrery_predicted_number(OrreryClient* client, uint64_t key, const char* component,
                                const char* field, double* got) noexcept {
  return guarded([&] {
    const std::optional<double> number =
        required(client).client.predictor().number(key, text_of(component), text_of(field));
    required(got) = number.value_or(0);
    return number.has_value();
  });
}

int32_t orrery_prediction(OrreryClient* client, OrreryPrediction* got) noexcept {
  return guarded([&] {
    const client::Predictor& predictor = required(client).client.predictor();
    const client::PredictionStatus status = predictor.status();
    client->prediction_problem = predictor.problem();
    required(got) = {status.tick,
                     status.confirmed_tick,
                     status.confirmed_input,
                     status.checked,
                     status.corrected,
                     status.repeated,
                     client->prediction_problem.c_str()};
  });
}
