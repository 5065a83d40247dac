#include "replication/movers.hpp"

#include <algorithm>

namespace orrery::server {

GroundPoint GroundPoint::nearest_to(double x, double z) {
  // The square of any distance must be finite too.
  const auto bounded = [](double metres) {
    return std::isnan(metres) ? 0.0F : static_cast<float>(std::clamp(metres, -1e15, 1e15));
  };
  return {bounded(x), bounded(z)};
}

MoverEncoder::MoverEncoder(const protocol::StreamState& state)
    : fields_(protocol::Mover::fields_in(state.schema())), known_(state.ids().size()) {
  for (protocol::Slot slot = 0; slot < known_.size(); ++slot) {
    known_[slot].mover = read(state, slot);
  }
}

protocol::Mover MoverEncoder::read(const protocol::StreamState& state, protocol::Slot slot) const {
  protocol::Mover mover;
  for (std::size_t place = 0; place < fields_.size(); ++place) {
    const std::optional<protocol::FieldIndex>& field = fields_[place];
    const protocol::ComponentTable* table = field ? &state.table(field->component) : nullptr;
    if (field && !table->is_buffer() && table->presence(slot) != protocol::Presence::absent) {
      mover.words[place] = table->words(slot)[field->field];
    } else if (place == protocol::Mover::position) {
      return mover;
    }
  }
  mover.id = state.id(slot);
  return mover;
}

GroundPoint MoverEncoder::place_of(const protocol::Mover& mover,
                                   const protocol::Schema& schema) const {
  const auto metres = [&](std::size_t place) {
    const std::optional<protocol::FieldIndex>& field = fields_[place];
    return field ? to_number(mover.words[place], schema[field->component].fields[field->field]) : 0;
  };
  return GroundPoint::nearest_to(metres(protocol::Mover::position),
                                 metres(protocol::Mover::position + 2));
}

std::shared_ptr<const EncodedMovers> MoverEncoder::encode(const protocol::StreamState& state,
                                                          std::optional<GroundPoint> middle) {
  EncodedMovers movers;
  known_.resize(state.ids().size());
  for (protocol::Slot slot = 0; slot < known_.size(); ++slot) {
    Known& known = known_[slot];
    if (const protocol::Mover now = read(state, slot); now != known.mover) {
      known = {now, now.id != 0 ? turns_to_rest : std::uint8_t{0}};
    }
    if (known.turns_left == 0) {
      continue;
    }
    --known.turns_left;
    const bool is_child = known.mover.words[protocol::Mover::parent] != 0;
    const GroundPoint place = is_child && middle ? *middle : place_of(known.mover, state.schema());
    const std::size_t offset = movers.bytes.size();
    protocol::append(known.mover, movers.bytes);
    movers.entries.push_back({known.mover.id, place, static_cast<std::uint32_t>(offset),
                              static_cast<std::uint32_t>(movers.bytes.size() - offset)});
    const Bounds& old = movers.bounds;
    movers.bounds = {std::min(old.min_x, place.x), std::min(old.min_z, place.z),
                     std::max(old.max_x, place.x), std::max(old.max_z, place.z)};
  }
  has_movers_ = !movers.entries.empty();
  return has_movers_ ? std::make_shared<const EncodedMovers>(std::move(movers)) : nullptr;
}

}  // namespace orrery::server
