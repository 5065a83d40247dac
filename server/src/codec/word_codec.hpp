// From a declaration's leaves to the protocol's fields, and from values to their words.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/detail/leaves.hpp>
#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::server {

/// Unless they are `quantised`, none has a step.
std::vector<protocol::FieldSchema> fields_of(std::span<const detail::Leaf> leaves, bool quantised);

/// Writes one word per field for each of the values in turn.
void encode_words(std::span<const detail::Leaf> leaves,
                  std::span<const protocol::FieldSchema> fields,
                  std::span<const std::byte* const> values, std::span<protocol::Word> out);

}  // namespace orrery::server
