// Turns a declared struct into the protocol's words, and a stranger's words back into the struct.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/detail/leaves.hpp>
#include <orrery/protocol/play.hpp>

namespace orrery::server {

class StructCodec {
 public:
  StructCodec(const ComponentType& type, protocol::Use use);

  [[nodiscard]] const ComponentType& type() const { return *type_; }
  [[nodiscard]] const protocol::StructSchema& schema() const { return schema_; }
  [[nodiscard]] std::span<const detail::Leaf> leaves() const { return leaves_; }

  [[nodiscard]] std::vector<protocol::Word> encode(const std::byte* value) const;

  /// Throws Error, naming the field, for a word that it could not hold or that is out of its range.
  /// An input's numbers are brought into range instead.
  void decode(std::span<const protocol::Word> words, std::vector<std::byte>& value) const;
  void set_to_default(std::vector<std::byte>& value) const;

 private:
  const ComponentType* type_;
  std::vector<detail::Leaf> leaves_;
  protocol::StructSchema schema_;
};

}  // namespace orrery::server
