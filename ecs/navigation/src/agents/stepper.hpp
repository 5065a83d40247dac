// One step of a world's agents:
//
//   changes of the ground -> tracking -> fields and searches -> neighbours -> steering -> movement
#pragma once

#include <orrery/ecs/query.hpp>

#include "agents/congestion.hpp"
#include "agents/neighbours.hpp"
#include "agents/planner.hpp"

namespace orrery::navigation::detail {

class Stepper {
 public:
  Stepper(World& world, JobPool& pool);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper() = default;

  /// It must have the world to itself.
  void step(float dt);

 private:
  void begin(float dt);
  void find_changes();
  void adopt_agents();
  void list_pieces(std::uint64_t version);
  void report_faults();

  StepContext step_;
  Planner planner_;
  NeighbourGrid neighbours_;
  CongestionMeter congestion_;
  FaultLog faults_;
  Query<With<Agent>, Without<Wayfinding>> newcomers_;
  Query<With<Agent>, Without<PathPoint>> pathless_;
  /// Those that have lost their Agent. One that is only switched off keeps what it knew.
  core::Selection former_;
  core::Selection agents_;
};

}  // namespace orrery::navigation::detail
