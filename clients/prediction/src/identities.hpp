// Gives each predicted entity a key that outlasts rollbacks, and that a spawn keeps when it turns
// out to be one of the server's entities.
#pragma once

#include <map>
#include <vector>

#include "history.hpp"

namespace orrery::prediction {

class Identities {
 public:
  struct Confirmed {
    std::uint64_t key = 0;
    Pose pose{};
    /// The last tick at which the server had it.
    std::uint64_t tick = 0;
  };

  /// `slack` is the most ticks that a correction may move a birth by. The codec must outlive it.
  Identities(const PredictionCodec& codec, std::uint64_t slack) : codec_(&codec), slack_(slack) {}

  /// The server's entities. Each new one takes the key of the most similar spawn in `predicted`.
  Frame confirm(std::uint64_t tick, const Records& owned, const Frame* predicted);
  /// The ticks after this one are about to be run again, and their spawns will get other ids.
  void roll_back(std::uint64_t tick);
  Frame predict(std::uint64_t tick, Records owned);
  /// Whether they are equal, but for the ids of spawns.
  [[nodiscard]] bool agree(const Frame& predicted, const Frame& confirmed) const;
  void forget_before(std::uint64_t tick);

  /// It is the id, for an entity that is not predicted.
  [[nodiscard]] std::uint64_t key_of(Entity entity) const;
  [[nodiscard]] const std::map<Entity, Confirmed>& confirmed() const { return confirmed_; }

 private:
  struct Spawn {
    std::uint64_t key = 0;
    std::uint64_t kinds = 0;
    std::uint64_t born_at = 0;
    std::uint64_t seen_at = 0;
  };

  [[nodiscard]] Moment moment_of(Entity entity, Record record) const;
  std::uint64_t adopt(const Moment& moment, const Frame& predicted, bool exactly);
  std::uint64_t key_for_spawn(std::uint64_t tick, std::uint64_t kinds);

  const PredictionCodec* codec_;
  std::uint64_t slack_;
  std::map<Entity, Confirmed> confirmed_;
  std::map<Entity, Spawn> spawns_;
  /// The spawns from before a rollback, which the new run has yet to make.
  std::vector<Spawn> undone_;
  std::uint32_t last_key_ = 0;
};

}  // namespace orrery::prediction
