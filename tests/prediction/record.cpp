// Plays the yard, and prints as JSON each call of the native predictor with what came of it, and
// how long it takes to roll back. tests/web/wasm.test.ts makes the same calls of the WebAssembly
// one.
#include <iostream>

#include <nlohmann/json.hpp>

#include "prediction/calls.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

json bytes_json(protocol::Bytes bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return std::vector(first, first + bytes.size());
}

json bytes_json(const std::string& bytes) { return bytes_json(std::as_bytes(std::span(bytes))); }

json value_json(const protocol::Value& value) {
  json words = json::array();
  for (const protocol::Word word : value.words) {
    words.push_back(std::to_string(word));
  }
  return {{"type", value.type}, {"words", words}};
}

json make_call(const Calls::Call& call, client::LoadedPredictor& predictor) {
  if (const auto* input = std::get_if<protocol::Input>(&call)) {
    predictor.add_input(*input);
    return {{"tick", input->tick}, {"value", value_json(input->values.at(0))}};
  }
  const auto& state = std::get<protocol::Prediction>(call);
  predictor.receive(state);
  return {{"tick", state.tick},
          {"inputTick", state.input_tick},
          {"owned", bytes_json(state.owned)},
          {"scenery", bytes_json(state.scenery)}};
}

json outcome_of(client::LoadedPredictor& predictor, client::Clock::time_point now) {
  const client::PredictionStatus status = predictor.status();
  json outcome{{"counts", {status.tick, status.checked, status.corrected, status.repeated}},
               {"entities", json::array()},
               {"effects", json::array()}};
  for (const client::PredictedEntity& own : predictor.frame_at(now)) {
    json numbers = json::array();
    for (const char* axis : {"x", "y", "z"}) {
      const auto exact =
          static_cast<float>(predictor.number(own.key, "Position", axis).value_or(0));
      numbers.push_back(std::bit_cast<std::uint32_t>(exact));
    }
    for (const float drawn : own.position) {
      numbers.push_back(std::bit_cast<std::uint32_t>(drawn));
    }
    outcome["entities"].push_back({std::to_string(own.key), std::to_string(own.entity), numbers});
  }
  while (const auto effect = predictor.take_effect()) {
    outcome["effects"].push_back(value_json(effect->value));
  }
  return outcome;
}

// Each change of the first unconfirmed input makes it run all twelve again.
double microseconds_to_roll_back(const Calls& recorded, json& inputs) {
  constexpr int rounds = 2000;
  client::LoadedPredictor predictor(YARD_PREDICTOR);
  recorded.start(predictor);
  std::vector<protocol::Value> values;
  for (const Calls::Call& call : recorded.calls) {
    if (const auto* input = std::get_if<protocol::Input>(&call)) {
      values.assign(2, input->values.at(0));
    } else {
      predictor.receive(std::get<protocol::Prediction>(call));
    }
  }
  values.at(0).words = {std::bit_cast<std::uint32_t>(1.F), std::bit_cast<std::uint32_t>(1.F), 0, 0};
  values.at(1).words = {std::bit_cast<std::uint32_t>(1.F), 0, 0, 0};
  inputs = {value_json(values[0]), value_json(values[1])};
  const std::uint64_t first = predictor.status().confirmed_tick + 1;
  for (std::uint64_t tick = first; tick < first + 12; ++tick) {
    predictor.add_input({tick, 0, {values[1]}});
  }
  const auto started = client::Clock::now();
  for (std::size_t round = 0; round < rounds; ++round) {
    predictor.add_input({first, 0, {values[round % 2]}});
  }
  return std::chrono::duration<double, std::micro>(client::Clock::now() - started).count() / rounds;
}

json record() {
  Calls recorded;
  Match match(1);
  recorded.listen_to(match);
  match.settle();
  match.stick.reset();
  match.run(40s);
  for (int stall = 0; stall < 5; ++stall) {
    match.stall(300ms);
    match.run(3s);
  }
  // It ends against a wall, with no rocket in the air.
  match.stick = {.x = 1};
  match.run(4s);

  client::LoadedPredictor predictor(YARD_PREDICTOR);
  recorded.start(predictor);
  json result{{"offer", bytes_json(recorded.welcome.prediction)},
              {"asset", bytes_json(recorded.asset)}};
  client::Clock::time_point now;
  for (const Calls::Call& call : recorded.calls) {
    json entry = make_call(call, predictor);
    entry["outcome"] = outcome_of(predictor, now += 10ms);
    result["calls"].push_back(std::move(entry));
  }
  const double microseconds = microseconds_to_roll_back(recorded, result["inputs"]);
  result["microseconds"] = microseconds;
  return result;
}

}  // namespace
}  // namespace orrery::test

int main() try {
  std::cout << orrery::test::record() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
