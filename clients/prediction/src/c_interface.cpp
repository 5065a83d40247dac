// <orrery/predictor.h> over a Predictor. No exception leaves it.
#include <new>

#include <orrery/predictor.h>

#include "predictor.hpp"

namespace orrery::prediction {

// orrery_add_predictor writes these two.
const char* predictor_name();
void install_predicted(Module& module);

}  // namespace orrery::prediction

using orrery::prediction::Predictor;
using orrery::prediction::Rollback;

struct OrreryPredictor {
  /// Null until it is first started, so that a faulty module is told of as any failure is.
  std::unique_ptr<Predictor> core;
  std::string error;
  orrery::prediction::Words effect;
  std::vector<OrreryPredictorPose> entities;

  template <class Work>
  int guarded(const Work& work) noexcept {
    try {
      return work();
    } catch (const std::exception& failure) {
      error = failure.what();
    } catch (...) {
      error = "a predicted system threw something that is no exception";
    }
    if (core) {
      core->stop();
    }
    return -1;
  }

  template <class Work>
  int with_core(const Work& work) noexcept {
    return guarded([&] {
      if (core) {
        work(*core);
      }
      return 0;
    });
  }

  template <class Work>
  int with_rollback(const Work& work) noexcept {
    return guarded(
        [&] { return core && core->rollback() != nullptr ? work(*core->rollback()) : 0; });
  }
};

namespace {

std::string_view view_of(const void* bytes, size_t size) {
  return {static_cast<const char*>(bytes), size};
}

}  // namespace

int orrery_predictor_interface() { return ORRERY_PREDICTOR_INTERFACE; }

OrreryPredictor* orrery_predictor_new() { return new (std::nothrow) OrreryPredictor; }

void orrery_predictor_free(OrreryPredictor* predictor) { delete predictor; }

const char* orrery_predictor_error(const OrreryPredictor* predictor) {
  return predictor->error.c_str();
}

int orrery_predictor_start(OrreryPredictor* predictor, const void* offer, size_t size) {
  return predictor->guarded([&] {
    predictor->error.clear();
    if (!predictor->core) {
      predictor->core = std::make_unique<Predictor>(orrery::prediction::predictor_name(),
                                                    orrery::prediction::install_predicted);
    }
    predictor->core->start(view_of(offer, size));
    return 0;
  });
}

const char* orrery_predictor_wanted_asset(const OrreryPredictor* predictor) {
  const std::string* wanted = predictor->core ? predictor->core->wanted_asset() : nullptr;
  return wanted != nullptr ? wanted->c_str() : nullptr;
}

int orrery_predictor_give_asset(OrreryPredictor* predictor, const void* bytes, size_t size) {
  return predictor->with_core(
      [&](Predictor& core) { core.give_asset(std::string(view_of(bytes, size))); });
}

int orrery_predictor_receive(OrreryPredictor* predictor, uint64_t tick, uint64_t input_tick,
                             const void* owned, size_t owned_size, const void* scenery,
                             size_t scenery_size) {
  return predictor->with_core([&](Predictor& core) {
    core.receive(tick, input_tick, view_of(owned, owned_size), view_of(scenery, scenery_size));
  });
}

int orrery_predictor_input(OrreryPredictor* predictor, uint64_t tick, const int64_t* values,
                           size_t count) {
  return predictor->with_core([&](Predictor& core) { core.input(tick, {values, count}); });
}

int orrery_predictor_hear(OrreryPredictor* predictor, uint64_t tick, const int64_t* value,
                          size_t count) {
  return predictor->with_rollback(
      [&](Rollback& rollback) { return rollback.hear(tick, {value, count}) ? 1 : 0; });
}

int orrery_predictor_effect(OrreryPredictor* predictor, const int64_t** effect) {
  return predictor->with_rollback([&](Rollback& rollback) {
    const auto event = rollback.take_effect();
    if (!event) {
      return 0;
    }
    predictor->effect = {static_cast<int64_t>(event->tick), static_cast<int64_t>(event->type)};
    predictor->effect.insert(predictor->effect.end(), event->words.begin(), event->words.end());
    *effect = predictor->effect.data();
    return static_cast<int>(predictor->effect.size());
  });
}

int orrery_predictor_frame(OrreryPredictor* predictor, double seconds,
                           const OrreryPredictorPose** entities) {
  return predictor->with_rollback([&](Rollback& rollback) {
    predictor->entities = rollback.frame(seconds);
    *entities = predictor->entities.data();
    return static_cast<int>(predictor->entities.size());
  });
}

int orrery_predictor_read(OrreryPredictor* predictor, uint64_t key, const char* component,
                          const char* field, double* value) {
  return predictor->with_rollback([&](const Rollback& /*rollback*/) {
    const std::optional<double> number = predictor->core->read(key, component, field);
    *value = number.value_or(0);
    return number ? 1 : 0;
  });
}

void orrery_predictor_status(const OrreryPredictor* predictor, OrreryPredictorStatus* status) {
  *status = predictor->core ? predictor->core->status() : OrreryPredictorStatus{};
}
