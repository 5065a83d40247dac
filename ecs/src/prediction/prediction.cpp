#include <algorithm>
#include <utility>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/prediction.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery {
namespace detail {
namespace {

// A seed can be worked out from the numbers that it gives, so these take nothing from the world's.
class PublicRandomSystem final : public System {
 public:
  PublicRandomSystem(std::unique_ptr<System> system, std::string_view name)
      : system_(std::move(system)), random_(hash_name(name)) {}

  [[nodiscard]] unsigned need() const override { return system_->need(); }
  void prepare() const override { system_->prepare(); }
  void run_baseline(const Task& task) const override { system_->run_baseline(reseeded(task)); }
  void run_wide(const Task& task) const override { system_->run_wide(reseeded(task)); }

 private:
  [[nodiscard]] Task reseeded(Task task) const {
    task.random = random_.fork(task.time.tick);
    return task;
  }

  std::unique_ptr<System> system_;
  Random random_;
};

// The name becomes part of a file's.
void check_rules(const PredictionRules& rules) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_-";
  if (rules.name.empty() || rules.name.size() > 64 ||
      rules.name.find_first_not_of(letters) != std::string_view::npos) {
    throw Error("the name of PredictionRules must be 1 to 64 of a-z, 0-9, '_' and '-'");
  }
  const auto within = [](float value, float low, float high) {
    return value >= low && value <= high;
  };
  if (!within(rules.reach, 1, 10'000) || !within(rules.smoothing, 0, 10) ||
      !within(rules.snap, 0, 10'000)) {
    throw Error(
        "PredictionRules need a reach of 1 to 10000 m, a smoothing of 0 to 10 s, and a snap of 0 "
        "to 10000 m");
  }
}

}  // namespace

std::unique_ptr<System> with_public_random(std::unique_ptr<System> system, std::string_view name) {
  return std::make_unique<PublicRandomSystem>(std::move(system), name);
}

}  // namespace detail

Prediction::Prediction(Module& module, const PredictionRules& rules) : module_(&module) {
  detail::check_rules(rules);
  const auto earlier = module.contents().attached<PredictionRules>();
  if (!earlier.empty()) {
    if (earlier.front() != &rules) {
      throw Error("a world has one set of PredictionRules, and this has those of both '" +
                  std::string(earlier.front()->name) + "' and '" + std::string(rules.name) + "'");
    }
    return;
  }
  module.contents().attach(rules);
  components<Predicted, Owner, Teleport>();
  constexpr auto pose = detail::PredictedUse::with_scenery;
  detail::attach_predicted<Position, pose>(module);
  detail::attach_predicted<Rotation, pose>(module);
  detail::attach_predicted<Scale, pose>(module);
  detail::attach_predicted<Parent, pose>(module);
}

}  // namespace orrery
