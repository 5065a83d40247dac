#include "simulation/entry_applier.hpp"

#include <algorithm>
#include <tuple>

#include <orrery/ecs/detail/probe.hpp>
#include <orrery/ecs/detail/whereabouts.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/protocol/printable.hpp>
#include <orrery/protocol/struct.hpp>

#include "simulation/lag_bound.hpp"

namespace orrery::server {
namespace {

using protocol::Use;

constexpr std::size_t max_services = 1024;
constexpr std::size_t hash_digits = 64;

Use use_of(detail::Intake::Kind kind) {
  return std::array{Use::join, Use::claims, Use::input, Use::command,
                    Use::service_command}[static_cast<std::size_t>(kind)];
}

void check_name(const std::string& name) {
  if (name.size() > protocol::max_service_name || protocol::printable(name) != name) {
    throw Error("a name must be printable text of at most 64 bytes");
  }
}

}  // namespace

EntryApplier::EntryApplier(World& world, const Module& module)
    : world_(&world),
      joining_(world),
      leaving_(world),
      kicked_(world),
      services_(world),
      match_rules_(MatchRules::of(world, module)) {
  std::vector<const detail::Intake*> intakes = module.contents().attached<detail::Intake>();
  for (auto next = intakes.begin(); next != intakes.end(); ++next) {
    const detail::Intake* intake = *next;
    if (std::find(intakes.begin(), next, intake) != next) {
      continue;
    }
    kinds_.push_back({{*intake->type, use_of(intake->kind)}, intake});
    try {
      intake->prepare != nullptr ? intake->prepare(world) : void();
    } catch (const Error& error) {
      throw Error("the handler of " + std::string(intake->type->name) + " " + error.what());
    }
  }
  for (const ComponentType* type : world.extension<detail::EventLog>().types()) {
    kinds_.push_back({{*type, Use::event}, nullptr});
  }
  std::ranges::sort(kinds_, {}, [](const Kind& kind) {
    return std::tie(kind.codec.schema().use, kind.codec.schema().name);
  });
  for (const Kind& kind : kinds_) {
    const protocol::StructSchema& schema = kind.codec.schema();
    if (!structs_.empty() && structs_.back().use == schema.use) {
      if (schema.use == Use::join || schema.use == Use::claims) {
        throw Error("a world accepts one join payload and one set of claims, and this has both " +
                    structs_.back().name + " and " + schema.name);
      }
      if (structs_.back().name == schema.name) {
        throw Error("two commands, inputs or events are named " + schema.name +
                    ", or one has two handlers");
      }
    }
    structs_.push_back(schema);
  }
}

std::vector<const ComponentType*> EntryApplier::messages() const {
  std::vector<const ComponentType*> types;
  for (const Kind& kind : kinds_) {
    if (kind.intake == nullptr || kind.intake->handle != nullptr) {
      types.push_back(&kind.codec.type());
    }
  }
  return types;
}

template <class T, class Change>
void EntryApplier::edit(Entity entity, const Change& change) {
  if (const T* found = world_->find<T>(entity)) {
    T value = *found;
    change(value);
    world_->set(entity, value);
  }
}

protocol::Answer EntryApplier::apply(const Entry& entry, const Observer& observer,
                                     std::vector<std::string>& warnings) {
  protocol::Answer answer{entry.kind == Entry::Kind::command ? entry.sequence : 0,
                          protocol::Outcome::accepted, world_->time().tick + 1};
  Answer result;
  try {
    check(entry);
  } catch (const Error& error) {
    result.rejection = error.what();
  }
  if (!result.rejection) {
    if (observer) {
      observer(entry);
    }
    result = carry_out(entry, warnings);
  }
  answer.outcome = result.rejection ? protocol::Outcome::rejected : protocol::Outcome::accepted;
  answer.entity = result.made.id();
  answer.reason = result.rejection.value_or("").substr(0, 2 * protocol::max_text_bytes);
  return answer;
}

void EntryApplier::check(const Entry& entry) {
  check_name(entry.name);
  if (entry.kind >= Entry::Kind::arrive) {
    match_rules_ ? match_rules_->check(entry) : throw Error("this world has no matches");
  }
  if (entry.kind > Entry::Kind::arrive) {
    return;
  }
  if (entry.kind == Entry::Kind::join || entry.kind == Entry::Kind::arrive) {
    if (!protocol::find_struct(structs_, Use::join)) {
      throw Error("this world takes no players");
    }
    decode_all(entry, {Use::join, Use::claims});
    world_->storage().entities().require_room(1);
  } else if (entry.kind == Entry::Kind::enlist) {
    if (!find_service(entry.name) && services_.count() >= max_services) {
      throw Error("a world may know at most " + std::to_string(max_services) + " services");
    }
    world_->storage().entities().require_room(1);
  } else if (entry.kind == Entry::Kind::command) {
    check_command(entry);
  } else if (!world_->has<Player>(entry.who)) {
    throw Error("there is no such player");
  } else if (entry.kind == Entry::Kind::delay) {
    if (!detail::rewinds(*world_)) {
      throw Error("this world does not rewind");
    }
  } else {
    decode_all(entry, {Use::input});
  }
}

void EntryApplier::check_command(const Entry& entry) {
  const auto* player = world_->find<Player>(entry.who);
  const auto* service = world_->find<Service>(entry.who);
  if ((player == nullptr && service == nullptr) || entry.values.size() != 1) {
    throw Error("there is no such player or service");
  }
  if (entry.sequence <= (player != nullptr ? player->last_command : service->last_command)) {
    throw Error("its sequence number has been used");
  }
  const protocol::Value& value = entry.values.front();
  if (value.type >= structs_.size() ||
      structs_[value.type].use != (player != nullptr ? Use::command : Use::service_command)) {
    throw Error(std::string(player != nullptr ? "players" : "services") +
                " have no command of type " + std::to_string(value.type));
  }
  decode(value, player != nullptr ? entry.who : Entity{});
}

void EntryApplier::decode_all(const Entry& entry, std::initializer_list<Use> uses) {
  const auto wanted = [&](Use use) { return std::ranges::find(uses, use) != uses.end(); };
  for (Kind& kind : kinds_) {
    if (wanted(kind.codec.schema().use)) {
      kind.codec.set_to_default(kind.value);
    }
  }
  for (const protocol::Value& value : entry.values) {
    if (value.type >= structs_.size() || !wanted(structs_[value.type].use)) {
      throw Error("a value of type " + std::to_string(value.type) + " does not belong here");
    }
    decode(value, entry.who);
  }
}

void EntryApplier::decode(const protocol::Value& value, Entity sender) {
  Kind& kind = kinds_[value.type];
  const protocol::StructSchema& schema = kind.codec.schema();
  if (!value.data.empty() && !kind.intake->takes_data) {
    throw Error(schema.name + " takes no data");
  }
  kind.codec.decode(value.words, kind.value);
  const bool trusted = schema.use == Use::service_command || schema.use == Use::claims;
  for (const detail::Leaf& leaf : kind.codec.leaves()) {
    const Entity named = leaf.type->kind == FieldKind::entity
                             ? detail::load<Entity>(&kind.value[leaf.offset])
                             : Entity{};
    const auto* owner = world_->find<Owner>(named);
    // An entity that is dead gets the same answer as another's, which so stays a secret.
    const bool own = sender && (named == sender || (owner != nullptr && owner->player == sender));
    if (named && (detail::is_temporary(named) || (!own && !trusted && !leaf.any_entity))) {
      throw Error(schema.name + "." + leaf.path + " names an entity that is not yours");
    }
  }
}

Answer EntryApplier::carry_out(const Entry& entry, std::vector<std::string>& warnings) {
  if (entry.kind > Entry::Kind::arrive) {
    match_rules_->carry_out(entry);
    return Answer::accept(entry.who);
  }
  switch (entry.kind) {
    case Entry::Kind::join:
    case Entry::Kind::arrive:
      return Answer::accept(join(entry));
    case Entry::Kind::enlist: {
      const Entity known = find_service(entry.name);
      return Answer::accept(known ? known : world_->create(Service{FixedString<64>(entry.name)}));
    }
    case Entry::Kind::command:
      return run_handler(entry, warnings);
    case Entry::Kind::delay:
      world_->add(entry.who, view_delay_of(entry.delay));
      return Answer::accept(entry.who);
    case Entry::Kind::resume:
      tickets_[entry.who] = {entry.text.substr(0, hash_digits),
                             entry.text.substr(std::min(hash_digits, entry.text.size()))};
      edit<Player>(entry.who, [](Player& player) { player.connected = true; });
      break;
    case Entry::Kind::leave:
      world_->add<Leaving>(entry.who);
      [[fallthrough]];
    case Entry::Kind::disconnect:
      edit<Player>(entry.who, [](Player& player) { player.connected = false; });
      break;
    default:
      if (entry.sequence != 0) {
        edit<Player>(entry.who, [&](Player& player) {
          player.input_tick = entry.sequence;
          player.seen_tick = std::min(entry.seen, world_->time().tick);
        });
      }
      break;
  }
  give(entry.who, Use::input);
  return Answer::accept(entry.who);
}

Entity EntryApplier::join(const Entry& entry) {
  const Entity player = world_->create(
      Player{.account = FixedString<64>(entry.name), .connected = true}, Seat{}, Joining{});
  world_->add(player, Owner{player});
  for (Kind& kind : kinds_) {
    if (kind.codec.schema().use == Use::input) {
      kind.codec.set_to_default(kind.value);
    }
  }
  for (const Use use : {Use::join, Use::claims, Use::input}) {
    give(player, use);
  }
  if (match_rules_) {
    match_rules_->equip(player, entry);
  }
  tickets_[player] = {entry.text.substr(0, hash_digits),
                      entry.text.substr(std::min(hash_digits, entry.text.size()))};
  return player;
}

void EntryApplier::give(Entity player, Use use) {
  for (const Kind& kind : kinds_) {
    if (kind.codec.schema().use == use) {
      world_->storage().add(player, {&kind.codec.type(), kind.value.data()});
    }
  }
}

Entity EntryApplier::find_service(std::string_view name) const {
  for (const Entity entity : services_.entities()) {
    if (world_->get<Service>(entity).name.view() == name) {
      return entity;
    }
  }
  return {};
}

Answer EntryApplier::run_handler(const Entry& entry, std::vector<std::string>& warnings) {
  const protocol::Value& value = entry.values.front();
  const Kind& kind = kinds_[value.type];
  const std::string& name = kind.codec.schema().name;
  const std::uint64_t tick = world_->time().tick + 1;
  // A temporary id that the handler wrote into a component would differ from run to run.
  const auto reclaim_ids = [this, tick, version = world_->storage().version()] {
    detail::reclaim_all_ids(commands_, world_->storage(), version,
                            Random(tick).fork(handled_).bits());
  };
  Answer answer;
  try {
    const detail::WhereaboutsScope scope("the handler of", name, tick);
    answer = kind.intake->handle(
        {world_, entry.who, ++handled_, kind.value.data(), value.data, name, &commands_});
    if (!answer.rejection && !commands_.empty()) {
      reclaim_ids();
      commands_.play_and_resolve(*world_, answer.made);
    }
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    // The message may name what the sender is not allowed to know.
    answer = Answer::reject("the server could not carry it out");
    warnings.push_back("the handler of " + name + " threw: " + error.what() + " (at tick " +
                       std::to_string(tick) + ", sent by entity " + std::to_string(entry.who.id()) +
                       ")");
  }
  if (!commands_.empty()) {
    reclaim_ids();
    commands_.clear();
  }
  if (const auto& changed = world_->extension<detail::Probe>().changed) {
    changed("the handler of " + name);
  }
  if (!answer.rejection) {
    const auto count = [&](auto& sender) { sender.last_command = entry.sequence; };
    edit<Player>(entry.who, count);
    edit<Service>(entry.who, count);
  }
  return answer;
}

void EntryApplier::settle() {
  handled_ = 0;
  gather_events();
  if (match_rules_) {
    match_rules_->settle();
  }
  if (!leaving_.empty()) {
    world_->destroy(leaving_);
  }
  if (!kicked_.empty()) {
    world_->add<Leaving>(kicked_);
  }
  if (!joining_.empty()) {
    world_->remove<Joining>(joining_);
  }
  std::erase_if(tickets_, [&](const auto& ticket) { return !world_->has<Player>(ticket.first); });
}

void EntryApplier::gather_events() {
  events_.clear();
  world_->extension<detail::EventLog>().drain(
      [this](const detail::EventLog::Header& header, const std::byte* value) {
        const auto kind = std::ranges::find_if(kinds_, [&](const Kind& own) {
          return own.intake == nullptr && &own.codec.type() == header.type;
        });
        if (kind == kinds_.end()) {
          throw Error("the event " + std::string(header.type->name) +
                      " was not declared when the world started");
        }
        events_.push_back(
            {header.to,
             {static_cast<std::uint16_t>(kind - kinds_.begin()), kind->codec.encode(value)}});
      });
}

}  // namespace orrery::server
