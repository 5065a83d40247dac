#include "simulation/match_rules.hpp"

#include <algorithm>

#include <orrery/ecs/player.hpp>
#include <orrery/ecs/resource.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/server/keys.hpp>
#include <orrery/server/matches.hpp>

#include "codec/json_codec.hpp"
#include "simulation/parcel.hpp"

namespace orrery {

void matches::install(Module& module) {
  module.components<Match, Locked, Finish, OpenWorld, WorldOpened, Transfer, TransferFailed,
                    Arrived, ProfileStatus>();
}

namespace server {
namespace {

template <class... Ts>
bool is_one_of(const ComponentType& type) {
  return ((&type == &component_type<Ts>) || ...);
}

template <class Text>
Text cut_to_fit(std::string_view text) {
  std::size_t size = std::min(text.size(), sizeof(Text));
  while (size != 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
    --size;
  }
  return Text(text.substr(0, size));
}

}  // namespace

std::unique_ptr<MatchRules> MatchRules::of(World& world, const Module& module) {
  const bool wanted = std::ranges::count(module.contents().components,
                                         &component_type<matches::ProfileStatus>) != 0;
  return wanted ? std::make_unique<MatchRules>(world, module) : nullptr;
}

MatchRules::MatchRules(World& world, const Module& module)
    : world_(&world), ledger_(&*Resource<Ledger>(world)) {
  for (const detail::ProfilePart* part : module.contents().attached<detail::ProfilePart>()) {
    profile_.push_back(part->type);
  }
  std::ranges::sort(profile_, {}, &ComponentType::name);
  profile_.erase(std::ranges::unique(profile_).begin(), profile_.end());
  for (const detail::Intake* intake : module.contents().attached<detail::Intake>()) {
    if (std::ranges::count(profile_, intake->type) != 0) {
      throw Error(std::string(intake->type->name) +
                  " cannot be in a profile, because it comes from the player's client");
    }
    if (intake->kind == detail::Intake::Kind::input ||
        intake->kind == detail::Intake::Kind::claims) {
      from_client_.push_back(intake->type);
    }
  }
  detail::Registry& registry = world.storage().registry();
  for (const ComponentType* type : profile_) {
    profile_names_.append(type->name).append(" ");
    if (!registry.references(registry.id_of(*type)).empty() || !cooldown_offsets(*type).empty()) {
      throw Error(std::string(type->name) +
                  " cannot be in a profile, because an Entity or a Cooldown in it would mean "
                  "nothing in the next world");
    }
  }
}

bool MatchRules::has_account(Entity player) const {
  return !world_->get<Player>(player).account.view().empty();
}

bool MatchRules::is_outdated(Entity player) const {
  const auto row = ledger_->rows.find(player);
  return has_account(player) &&
         (row == ledger_->rows.end() || row->second.loaded != profile_names_);
}

bool MatchRules::travels(const ComponentType& type, bool of_player, bool has_account) const {
  using namespace matches;
  if (type.singleton || type.per_chunk || type.cleanup || is_maintained(type) ||
      navigation::detail::is_plan(type) ||
      is_one_of<Joining, Leaving, Kick, ViewDelay, Teleport, ExternalKey, Locked, Finish, OpenWorld,
                Transfer, TransferFailed, Arrived, ProfileStatus>(type)) {
    return false;
  }
  return !of_player || (std::ranges::count(from_client_, &type) == 0 &&
                        (!has_account || std::ranges::count(profile_, &type) == 0));
}

std::string MatchRules::packed_group(Entity player) const {
  return encode_parcel(pack_group(*world_, player, [&](const ComponentType& type, bool of_player) {
    return travels(type, of_player, has_account(player));
  }));
}

void MatchRules::check(const Entry& entry) const {
  if (entry.kind == Entry::Kind::arrive) {
    for (const std::string& parcel : entry.lease.parcels) {
      check_parcel(decode_parcel(parcel), *world_);
    }
  } else if (entry.kind == Entry::Kind::depart) {
    check_departure(entry);
  } else if (entry.kind == Entry::Kind::match) {
    if (world_->holder<matches::Match>()) {
      throw Error("the world has a Match already");
    }
    world_->storage().entities().require_room(1);
  } else if (entry.kind != Entry::Kind::confirm && !world_->alive(entry.who)) {
    throw Error("the entity that asked is gone");
  }
}

void MatchRules::check_departure(const Entry& entry) const {
  if (!world_->has<Player>(entry.who) || world_->has<Leaving>(entry.who) ||
      (!ledger_->rows.contains(entry.who) && entry.lease.holder.empty())) {
    throw Error("there is no such player");
  }
  if (world_->storage().group_size(entry.who) > max_parcel_entities ||
      packed_group(entry.who).size() > max_parcel_bytes) {
    throw Error("a player may take at most " + std::to_string(max_parcel_entities) +
                " entities and 1 MiB along");
  }
}

void MatchRules::carry_out(const Entry& entry) {
  using namespace matches;
  switch (entry.kind) {
    case Entry::Kind::match:
      world_->create(Match{cut_to_fit<FixedString<32>>(entry.name),
                           static_cast<std::uint32_t>(entry.sequence),
                           static_cast<std::uint32_t>(entry.seen)});
      break;
    case Entry::Kind::depart: {
      const LedgerRow first{entry.lease.holder, entry.lease.fence};
      LedgerRow& row = ledger_->rows.try_emplace(entry.who, first).first->second;
      row.destination = entry.name;
      row.secrets = entry.text;
      world_->add<Leaving>(entry.who);
      break;
    }
    case Entry::Kind::stay:
      world_->remove<Transfer>(entry.who);
      world_->add(entry.who, TransferFailed{cut_to_fit<FixedString<256>>(entry.text)});
      break;
    case Entry::Kind::opened:
      world_->remove<OpenWorld>(entry.who);
      world_->add(entry.who, WorldOpened{FixedString<64>(entry.name),
                                         cut_to_fit<FixedString<256>>(entry.text)});
      break;
    default:
      confirm(entry);
      break;
  }
}

void MatchRules::confirm(const Entry& entry) {
  for (const auto& [player, row] : ledger_->rows) {
    const auto* status = world_->find<matches::ProfileStatus>(player);
    if (status != nullptr && !status->confirmed() && entry.sequence > status->confirmed_tick &&
        !std::ranges::binary_search(entry.lost, player)) {
      world_->set(player, matches::ProfileStatus{status->changed_tick, entry.sequence});
    }
  }
  ledger_->confirm(entry.sequence);
}

void MatchRules::equip(Entity player, const Entry& entry) {
  for (const ComponentType* type : profile_) {
    world_->storage().add(player, {type, type->default_value, type->buffer ? 0U : 1U});
  }
  const Entry::Lease& lease = entry.lease;
  if (entry.kind != Entry::Kind::arrive) {
    return;
  }
  const bool travelled = !lease.origin.empty();
  const bool account = has_account(player);
  for (std::size_t index = 0; index < lease.parcels.size(); ++index) {
    unpack_parcel(decode_parcel(lease.parcels[index]), *world_, player,
                  [&](const ComponentType& type, bool of_player) {
                    return travelled && index == 0 ? travels(type, of_player, account)
                                                   : std::ranges::count(profile_, &type) != 0;
                  });
  }
  LedgerRow& row = ledger_->rows[player] = {lease.holder, lease.fence, profile_names_};
  if (account) {
    world_->add<matches::ProfileStatus>(player);
    refresh(player, row);
  }
  if (travelled) {
    row.due = row.arrived = world_->time().tick + 1;
    row.secrets = entry.text;
    world_->add(player, matches::Arrived{cut_to_fit<FixedString<64>>(lease.origin)});
    Player own = world_->get<Player>(player);
    own.last_command = entry.sequence;
    world_->set(player, own);
  }
}

bool MatchRules::refresh(Entity player, LedgerRow& row) {
  const detail::Registry& registry = world_->storage().registry();
  const detail::Location where = world_->storage().entities().locate(player);
  packed_.clear();
  for (const ComponentType* type : profile_) {
    const detail::ComponentId component = registry.find(*type);
    const detail::Elements elements = where.elements(component);
    ByteWriter(packed_).write(std::uint64_t{elements.count}, where.enabled(component));
    for (std::size_t index = 0; index < elements.count; ++index) {
      registry.pack(component, elements.bytes + (index * type->size), packed_);
    }
  }
  if (packed_ == row.seen) {
    return false;
  }
  row.seen = packed_;
  row.profile = encode_parcel(pack_components(*world_, player, profile_));
  return true;
}

void MatchRules::note_departure(Entity player, LedgerRow& row) {
  row.gone = true;
  row.due = world_->time().tick;
  if (row.destination.empty() || !world_->has<Player>(player)) {
    row.destination.clear();
    return;
  }
  row.parcel = packed_group(player);
  row.last_command = world_->get<Player>(player).last_command;
}

void MatchRules::settle() {
  const std::uint64_t tick = world_->time().tick;
  changed_.clear();
  for (auto& [player, row] : ledger_->rows) {
    if (row.gone) {
      continue;
    }
    // A profile is saved even if a system or an admin has taken its status away.
    const auto* status = world_->find<matches::ProfileStatus>(player);
    if (world_->has<Player>(player) && (status != nullptr || has_account(player)) &&
        row.loaded == profile_names_ && refresh(player, row)) {
      world_->add(player,
                  matches::ProfileStatus{tick, status != nullptr ? status->confirmed_tick : 0});
      changed_.push_back(player);
    }
    // One that the world turns away at the door goes back to where it came from.
    const auto* arrived = world_->find<matches::Arrived>(player);
    if (arrived != nullptr && world_->has<Joining>(player) && world_->has<Kick>(player)) {
      row.destination = arrived->from.view();
    }
    if (!world_->has<Player>(player) || world_->has<Leaving>(player)) {
      note_departure(player, row);
    }
  }
  ledger_->note_changes(changed_, tick);
}

}  // namespace server
}  // namespace orrery
