#include "agents/navigation_state.hpp"

namespace orrery::navigation::detail {

void NavigationState::save(ByteWriter& out) const {
  out.write(steps, patches, ground_fingerprint, served, search_debt, field_debt, congestion.levels);
  for (const SharedField& field : fields) {
    out.write(field.in_use, field.ground, field.radius, field.target, field.wanted, field.reach,
              field.size, field.is_new, field.urgent, field.outdated, field.age);
    field.flow.save(out);
  }
}

void NavigationState::load(ByteReader& in, unsigned /*saved_version*/) {
  in.read(steps, patches, ground_fingerprint, served, search_debt, field_debt, congestion.levels);
  while (in.remaining() != 0 && fields.size() < max_fields) {
    SharedField& field = fields.emplace_back();
    in.read(field.in_use, field.ground, field.radius, field.target, field.wanted, field.reach,
            field.size, field.is_new, field.urgent, field.outdated, field.age);
    field.flow.load(in);
    if (!(field.radius >= 0) || field.radius > max_coordinate || !(field.reach >= 0)) {
      throw Error("a flow field's size is out of range");
    }
  }
}

}  // namespace orrery::navigation::detail
