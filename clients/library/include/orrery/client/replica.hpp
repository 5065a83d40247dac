// A client's copy of the world. It is read through the schema that the server sent, by name, so
// it works with any simulation. Between calls it always stands at one whole snapshot.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include <orrery/protocol/messages.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::client {

/// One entity of a replica. It is valid until the next snapshot is applied.
/// Components and fields are numbered by protocol::find_component and protocol::find_field.
class EntityView {
 public:
  EntityView(const protocol::StreamState& stream, std::size_t row) : stream_(&stream), row_(row) {}

  [[nodiscard]] std::uint64_t id() const { return stream_->ids()[row_]; }
  [[nodiscard]] bool has(std::size_t component) const { return stream_->has(row_, component); }

  /// The exact values, one per field. The entity must have the component.
  [[nodiscard]] std::span<const protocol::Word> words(std::size_t component) const {
    return stream_->words(row_, component);
  }

  /// Nothing if the server has no such field, or the entity lacks its component.
  [[nodiscard]] std::optional<double> number(std::optional<protocol::FieldIndex> field) const;

 private:
  const protocol::StreamState* stream_;
  std::size_t row_;
};

class Replica {
 public:
  explicit Replica(protocol::Schema schema) : schema_(std::move(schema)) {}
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica() = default;

  [[nodiscard]] const protocol::Schema& schema() const { return schema_; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] std::size_t size() const;

  /// Calls `visit(EntityView)` for each entity, in no particular order.
  template <class Visitor>
  void each(Visitor visit) const {
    for (const auto& [id, stream] : streams_) {
      for (std::size_t row = 0; row < stream.state.size(); ++row) {
        visit(EntityView(stream.state, row));
      }
    }
  }

  /// Writes it as JSON Lines, in the shape of `orrery-server simulate --dump`.
  void dump(const std::string& path) const;

  /// Returns false, and leaves the replica empty, if a block's baseline or checksum is wrong.
  bool apply(const protocol::Snapshot& snapshot, std::span<const protocol::Block> blocks);

 private:
  struct Stream {
    protocol::StreamState state;
    std::uint64_t tick = 0;
  };

  using Streams = std::map<std::uint64_t, Stream>;

  bool apply_block(const protocol::Block& block, Streams& streams) const;

  protocol::Schema schema_;
  Streams streams_;
  std::uint64_t tick_ = 0;
};

}  // namespace orrery::client
