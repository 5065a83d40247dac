// Tells each predicting client its own entities and the scenery near them, bit for bit. The former
// go whole each time, so a later message replaces an earlier one. Of the latter only changes go.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "players/player_sessions.hpp"
#include "players/scenery_search.hpp"

namespace orrery::server {

class Log;

/// Only the tick thread uses it, between ticks. Its arguments must outlive it.
class PredictionSender {
 public:
  /// Of one message's own entities, and about the same of its scenery. More scenery waits.
  static constexpr std::size_t max_bytes = std::size_t{64} << 10;

  /// The simulation must have PredictionRules.
  PredictionSender(Simulation& simulation, Log& log);

  [[nodiscard]] std::string_view name() const { return codec_.rules().name; }
  /// For Welcome.prediction.
  [[nodiscard]] std::string offer() const;

  void add_deliveries(std::span<const PredictingClient> clients, std::vector<Delivery>& deliveries);

 private:
  struct Packed {
    detail::Record record;
    std::size_t hash = 0;
  };

  /// What one client has.
  struct Copy {
    /// The hashes of the records.
    std::map<Entity, std::size_t> scenery;
    std::vector<Entity> near;
    /// Until it is next told of the scenery that is not near.
    unsigned messages_left = 0;
  };

  /// Leaves in `owned` those that fit.
  std::string pack_owned(std::vector<Entity>& owned);
  std::string pack_scenery(Entity player, std::span<const Entity> owned, Copy& copy);
  void update(Entity entity, Copy& copy, std::string& list);
  void check_assets(const detail::Record& record);
  void warn_once(const std::string& message);

  Simulation* simulation_;
  Log* log_;
  detail::PredictionCodec codec_;
  ScenerySearch search_;
  std::unordered_map<ClientId, Copy> copies_;
  /// By id. Each is packed once for all the clients of one delivery.
  std::unordered_map<std::uint64_t, Packed> packed_;
  std::set<std::string> warnings_;
};

}  // namespace orrery::server
