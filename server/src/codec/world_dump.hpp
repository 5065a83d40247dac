// Writes every entity but the prefabs, with every component at full precision.
#pragma once

#include <string>

#include <orrery/ecs/world.hpp>
#include <orrery/protocol/dump.hpp>

#include "codec/component_codec.hpp"

namespace orrery::server {

class WorldDump {
 public:
  /// Opens the file now, so that a bad path fails before a long run and not after it.
  WorldDump(World& world, const std::string& path);

  void write();

 private:
  World* world_;
  ComponentCodec codec_;
  protocol::DumpWriter writer_;
};

}  // namespace orrery::server
