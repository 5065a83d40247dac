#include "loaded_predictor.hpp"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <utility>

#include <orrery/protocol/printable.hpp>

#include "shared_library.hpp"

namespace orrery::client {
namespace {

void append_numbers(const protocol::Value& value, std::vector<std::int64_t>& numbers) {
  numbers.push_back(value.type);
  numbers.insert(numbers.end(), value.words.begin(), value.words.end());
}

}  // namespace

struct LoadedPredictor::Library {
  explicit Library(std::string name) : path(std::move(name)) {}

  [[nodiscard]] std::unique_ptr<SharedLibrary> open() const {
    auto opened = std::make_unique<SharedLibrary>(path, "predictor");
    const auto version = opened->find<int()>("orrery_predictor_interface");
    if (version == nullptr || version() != ORRERY_PREDICTOR_INTERFACE) {
      throw std::invalid_argument(protocol::printable(path) +
                                  " is not a predictor that this release of Orrery can load: make "
                                  "one with its orrery_add_predictor");
    }
    return opened;
  }

  template <class Function>
  Function* find(const char* name) const {
    auto* found = file->find<Function>(name);
    if (found == nullptr) {
      throw std::invalid_argument(protocol::printable(path) + " lacks " + name);
    }
    return found;
  }

  std::string path;
  std::unique_ptr<SharedLibrary> file = open();

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define ORRERY_FUNCTION(member, name) decltype(name)* member = find<decltype(name)>(#name)
  ORRERY_FUNCTION(create, orrery_predictor_new);
  ORRERY_FUNCTION(destroy, orrery_predictor_free);
  ORRERY_FUNCTION(error, orrery_predictor_error);
  ORRERY_FUNCTION(start, orrery_predictor_start);
  ORRERY_FUNCTION(wanted_asset, orrery_predictor_wanted_asset);
  ORRERY_FUNCTION(give_asset, orrery_predictor_give_asset);
  ORRERY_FUNCTION(receive, orrery_predictor_receive);
  ORRERY_FUNCTION(input, orrery_predictor_input);
  ORRERY_FUNCTION(hear, orrery_predictor_hear);
  ORRERY_FUNCTION(effect, orrery_predictor_effect);
  ORRERY_FUNCTION(frame, orrery_predictor_frame);
  ORRERY_FUNCTION(read, orrery_predictor_read);
  ORRERY_FUNCTION(status, orrery_predictor_status);
#undef ORRERY_FUNCTION
};

LoadedPredictor::LoadedPredictor(const std::string& path)
    : library_(std::make_unique<Library>(path)), handle_(library_->create()) {
  if (handle_ == nullptr) {
    throw std::bad_alloc();
  }
}

LoadedPredictor::~LoadedPredictor() { library_->destroy(handle_); }

void LoadedPredictor::start(const protocol::Welcome& welcome) {
  asset_problem_.clear();
  library_->start(handle_, welcome.prediction.data(), welcome.prediction.size());
}

void LoadedPredictor::fetch_assets(Downloads& downloads, const protocol::Welcome& welcome) {
  while (const char* wanted = asset_problem_.empty() ? library_->wanted_asset(handle_) : nullptr) {
    try {
      downloads.want(wanted, welcome);
    } catch (const std::logic_error& error) {
      asset_problem_ = std::string("the predictor cannot have an asset: ") + error.what();
    }
    const auto bytes = downloads.take(wanted);
    if (!bytes) {
      return;
    }
    library_->give_asset(handle_, bytes->data(), bytes->size());
  }
}

void LoadedPredictor::receive(const protocol::Prediction& message) {
  library_->receive(handle_, message.tick, message.input_tick, message.owned.data(),
                    message.owned.size(), message.scenery.data(), message.scenery.size());
}

void LoadedPredictor::add_input(const protocol::Input& input) {
  std::vector<std::int64_t> numbers;
  for (const protocol::Value& value : input.values) {
    append_numbers(value, numbers);
  }
  library_->input(handle_, input.tick, numbers.data(), numbers.size());
}

bool LoadedPredictor::has_fired(const protocol::Event& event) {
  std::vector<std::int64_t> numbers;
  append_numbers(event.value, numbers);
  return library_->hear(handle_, event.tick, numbers.data(), numbers.size()) == 1;
}

std::optional<protocol::Event> LoadedPredictor::take_effect() {
  const std::int64_t* numbers = nullptr;
  const int count = library_->effect(handle_, &numbers);
  if (count < 2) {
    return std::nullopt;
  }
  return protocol::Event{static_cast<std::uint64_t>(numbers[0]),
                         {static_cast<std::uint16_t>(numbers[1]), {numbers + 2, numbers + count}}};
}

std::vector<PredictedEntity> LoadedPredictor::frame_at(std::chrono::steady_clock::time_point now) {
  const OrreryPredictorPose* first = nullptr;
  const int count = library_->frame(
      handle_, std::chrono::duration<double>(now.time_since_epoch()).count(), &first);
  std::vector<PredictedEntity> entities;
  for (const OrreryPredictorPose& own :
       std::span(first, static_cast<std::size_t>(std::max(count, 0)))) {
    entities.push_back({own.key, own.entity, own.visible != 0, std::to_array(own.position),
                        std::to_array(own.rotation), std::to_array(own.confirmed_position),
                        std::to_array(own.confirmed_rotation)});
  }
  return entities;
}

std::optional<double> LoadedPredictor::number(std::uint64_t key, const std::string& component,
                                              const std::string& field) const {
  double value = 0;
  return library_->read(handle_, key, component.c_str(), field.c_str(), &value) == 1
             ? std::optional(value)
             : std::nullopt;
}

PredictionStatus LoadedPredictor::status() const {
  OrreryPredictorStatus own{};
  library_->status(handle_, &own);
  return {own.tick,    own.confirmed_tick, own.confirmed_input,
          own.checked, own.corrected,      own.repeated};
}

std::string LoadedPredictor::problem() const {
  return asset_problem_.empty() ? protocol::printable(library_->error(handle_)) : asset_problem_;
}

}  // namespace orrery::client
