#include "persistence/parcel_upgrade.hpp"

#include <algorithm>

#include "persistence/upgrade.hpp"

namespace orrery::server {

Parcel upgrade_parcel(std::string_view bytes, Simulation& simulation, Losses& losses,
                      std::vector<std::string>& strangers) {
  const detail::Registry& registry = simulation.world().storage().registry();
  const auto migrations = simulation.schedule().module().contents().attached<detail::Migration>();
  Parcel parcel = decode_parcel(bytes);
  for (std::uint32_t index = 0; index < parcel.types.size(); ++index) {
    const std::string& name = parcel.types[index].name;
    const auto takes_it = [&](const detail::Migration* own) { return own->from->name == name; };
    if (std::ranges::count(registry.types(), name, &ComponentType::name) != 0 ||
        std::ranges::any_of(migrations, takes_it)) {
      continue;
    }
    strangers.push_back(name);
    for (detail::SavedTable& table : parcel.tables) {
      std::erase_if(table.columns, [&](const auto& column) { return column.values.type == index; });
    }
  }
  upgrade(parcel, registry, migrations, losses);
  return parcel;
}

}  // namespace orrery::server
