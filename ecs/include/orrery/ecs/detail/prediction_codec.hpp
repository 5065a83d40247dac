// What a server and a predictor say to each other, which clients pass on without reading it.
// docs/protocol.md has the layout. Whatever reads bytes throws Error if they are nonsense.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/leaves.hpp>
#include <orrery/ecs/prediction.hpp>

namespace orrery::detail {

/// Raise it when these bytes change, or when Orrery's own code gives a predictor other results.
inline constexpr std::uint32_t prediction_format = 1;

// Limits for one player.
inline constexpr std::size_t max_predicted_entities = 256;
inline constexpr std::size_t max_scenery_entities = 8192;
inline constexpr std::size_t max_record_bytes = 32'768;

/// It changes with the name, the fields, their ranges or their defaults.
std::uint64_t layout_of(const ComponentType& type);

/// What a server tells a predictor at the start of a connection.
struct PredictionOffer {
  struct Struct {
    std::string name;
    std::uint64_t layout = 0;
    std::uint32_t words = 0;
  };
  struct Asset {
    std::string name;
    std::string sha256;
  };

  std::string name;
  std::uint32_t version = 0;
  std::uint64_t fingerprint = 0;
  std::uint32_t tick_rate = 0;
  /// For so many ticks an input lasts, if no other follows it.
  std::uint32_t input_hold = 0;
  /// In the order of Welcome.structs. Only inputs and events have a name.
  std::vector<Struct> structs{};
  std::vector<Asset> assets{};

  [[nodiscard]] std::string encode() const;
  static PredictionOffer decode(std::string_view bytes);
};

/// An entity's predicted components, exactly. Equal values give equal bytes.
using Record = std::string;
/// In a list of changes, an empty record says that the entity has gone.
using Records = std::map<Entity, Record>;

void append_record(Entity entity, std::string_view record, std::string& list);
Records read_records(std::string_view list, std::size_t most);

/// The components that a module predicts, in an order that is the same in every program.
class PredictionCodec {
 public:
  struct Kind {
    const ComponentType* type;
    PredictedUse use;
    std::vector<Leaf> leaves;
  };

  /// One component of a record, as it lies in memory.
  struct Value {
    const Kind* kind;
    bool enabled;
    /// How many elements a buffer has.
    std::size_t count;
    std::vector<std::byte> bytes;
  };

  /// Null if the module predicts nothing.
  static const PredictionRules* rules_of(const Module& module);

  /// The module must have rules.
  explicit PredictionCodec(const Module& module);
  PredictionCodec(const PredictionCodec&) = delete;
  PredictionCodec& operator=(const PredictionCodec&) = delete;
  ~PredictionCodec() = default;

  [[nodiscard]] const PredictionRules& rules() const { return *rules_; }
  [[nodiscard]] std::span<const Kind> kinds() const { return kinds_; }
  /// Of the components, and of the predicted systems' names and periods.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  /// Those of a living entity's components whose use is at least this. It is never empty.
  [[nodiscard]] Record pack(const Storage& storage, Entity entity, PredictedUse least) const;
  [[nodiscard]] Record pack(std::span<const Value> values) const;
  [[nodiscard]] std::vector<Value> unpack(std::string_view record) const;

 private:
  void append(const Kind& kind, bool enabled, Elements elements, Record& record) const;

  const PredictionRules* rules_;
  std::vector<Kind> kinds_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace orrery::detail
