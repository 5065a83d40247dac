// Systems that also run in a player's client, ahead of the server: see docs/prediction.md.
//
//   constexpr PredictionRules rules{.name = "arena", .version = 1};
//
//   void install_movement(Module& module) {
//     Prediction prediction = predict<rules>(module);
//     accept_input<Stick>(module);
//     prediction.components<Stamina>();
//     prediction.system<run>("run");
//   }
//
// A client predicts its player's entity, and each entity that is Predicted and that it owns.
#pragma once

#include <memory>
#include <string_view>

#include <orrery/ecs/detail/predicted.hpp>
#include <orrery/ecs/module.hpp>

namespace orrery {

/// The settings of a game's prediction, as a `constexpr` object for predict().
struct PredictionRules {
  /// The predictor's name, as given to `orrery_add_predictor`: 1 to 64 of a-z, 0-9, '_' and '-'.
  std::string_view name;
  /// The version of the predicted systems. Raise it when one changes, so that clients with an older
  /// predictor are refused.
  std::uint32_t version = 1;
  /// A client gets the scenery within this many metres of each entity that it predicts.
  float reach = 32;
  /// The seconds in which a correction on screen shrinks by the factor e. With 0, corrections are
  /// not smoothed.
  float smoothing = 0.1F;
  /// A correction of more metres than this is not smoothed.
  float snap = 3;
};

/// A tag that makes the client of the entity's Owner predict the entity. Give both components to
/// what a predicted system creates, and the client shows it at once.
struct Predicted {};
ORRERY_COMPONENT(Predicted);

/// Declares a module's predicted components and systems. Get one from predict(). It must not
/// outlive its module.
class Prediction {
 public:
  /// Declares components that are predicted. The owner of a predicted entity gets them exactly,
  /// whether or not they are replicated, and its client rolls them back. It always gets Position,
  /// Rotation, Scale, Parent, Teleport and Owner too.
  template <Component... Ts>
  void components() {
    (detail::attach_predicted<Ts, detail::PredictedUse::owned>(*module_), ...);
  }

  /// Declares components that predicted systems may read on other entities. A client gets them
  /// exactly, with the entity's pose, if the entity is within reach or has no Position, and its
  /// Audience allows.
  template <Component... Ts>
  void scenery() {
    static_assert(((!component_type<Ts>.to_team && !component_type<Ts>.to_owner) && ...),
                  "every player gets scenery, so it cannot be for a team or an owner only");
    (detail::attach_predicted<Ts, detail::PredictedUse::scenery>(*module_), ...);
  }

  /// Adds a system that both the server and clients run, as Module::system does. The system's
  /// Random does not depend on the world's seed, so any player can work it out.
  template <auto Function>
  Module::Entry system(std::string_view name) {
    static constexpr detail::PredictedSystem predicted{
        [](detail::SystemSetup& setup) -> std::unique_ptr<detail::System> {
          return detail::with_public_random(detail::factory_for<Function>(+Function)(setup),
                                            setup.system_name());
        }};
    module_->contents().attach(predicted);
    module_->contents().entries.push_back({.name = std::string(name), .make = predicted.make});
    return module_->find(name);
  }

  /// Returns the module that predict() was given.
  [[nodiscard]] Module& module() const { return *module_; }

 private:
  template <const PredictionRules& Rules>
  friend Prediction predict(Module& module);

  Prediction(Module& module, const PredictionRules& rules);

  Module* module_;
};

/// Turns prediction on in a module, and returns the object that declares what is predicted. A world
/// has one set of rules. Throws Error if they are not valid.
template <const PredictionRules& Rules>
Prediction predict(Module& module) {
  return {module, Rules};
}

}  // namespace orrery
