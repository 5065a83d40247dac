#include "players/prediction_sender.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/protocol/prediction.hpp>
#include <orrery/protocol/printable.hpp>

#include "base/log.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {
namespace {

/// Scenery further than this share of the reach cannot be touched soon, so it is sent less often.
constexpr float near_share = 0.25F;
constexpr unsigned messages_per_far_update = 4;

}  // namespace

PredictionSender::PredictionSender(Simulation& simulation, Log& log)
    : simulation_(&simulation),
      log_(&log),
      codec_(simulation.schedule().module()),
      search_(simulation.world(), codec_) {}

std::string PredictionSender::offer() const {
  World& world = simulation_->world();
  const unsigned tick_rate = world.settings().tick_rate;
  detail::PredictionOffer offer{
      std::string(name()), codec_.rules().version, codec_.fingerprint(), tick_rate,
      static_cast<std::uint32_t>(std::ceil(PlayerSessions::input_hold_seconds * tick_rate))};
  std::map<std::pair<protocol::Use, std::string_view>, const ComponentType*> types;
  for (const auto* intake :
       simulation_->schedule().module().contents().attached<detail::Intake>()) {
    if (intake->kind == detail::Intake::Kind::input) {
      types[{protocol::Use::input, intake->type->name}] = intake->type;
    }
  }
  for (const ComponentType* type : world.extension<detail::EventLog>().types()) {
    types[{protocol::Use::event, type->name}] = type;
  }
  for (const protocol::StructSchema& schema : simulation_->applier().structs()) {
    const auto type = types.find({schema.use, schema.name});
    const auto words = static_cast<std::uint32_t>(schema.fields.size());
    offer.structs.push_back(
        type != types.end()
            ? detail::PredictionOffer::Struct{schema.name, detail::layout_of(*type->second), words}
            : detail::PredictionOffer::Struct{"", 0, words});
  }
  for (const PublicAssetFile& file : simulation_->public_assets()) {
    offer.assets.push_back({file.name, file.sha256});
  }
  return offer.encode();
}

void PredictionSender::add_deliveries(std::span<const PredictingClient> clients,
                                      std::vector<Delivery>& deliveries) {
  const World& world = simulation_->world();
  if (std::ranges::any_of(clients, [](const auto& own) { return own.due || own.wants_state; })) {
    search_.refresh();
  }
  std::unordered_map<ClientId, Copy> kept;
  for (const auto& [client, player, due, wants_state] : clients) {
    Copy& copy = kept[client] = std::move(copies_[client]);
    const auto* record = world.find<Player>(player);
    if ((!due && !wants_state) || record == nullptr) {
      continue;
    }
    std::vector<Entity> owned = search_.owned_by(player);
    protocol::Prediction message{world.time().tick, record->input_tick};
    ByteWriter(message.owned).write(player.id());
    // A Disabled player runs no system, and neither must its predictor.
    if (!search_.is_visible(player, player)) {
      owned.erase(owned.begin());
    }
    message.owned += pack_owned(owned);
    Delivery& delivery = deliveries.emplace_back(Delivery{client});
    if (wants_state && message.owned.size() <= protocol::max_datagram_state_bytes) {
      delivery.state = message;
    }
    if (due) {
      message.scenery = pack_scenery(player, owned, copy);
      delivery.frames = std::make_shared<const protocol::Frame>(protocol::encode(message));
    }
  }
  copies_ = std::move(kept);
  packed_.clear();
}

std::string PredictionSender::pack_owned(std::vector<Entity>& owned) {
  std::string list;
  for (std::size_t count = 0; count < owned.size(); ++count) {
    const detail::Record record =
        codec_.pack(simulation_->world().storage(), owned[count], detail::PredictedUse::owned);
    if (count == detail::max_predicted_entities || record.size() > detail::max_record_bytes ||
        list.size() + record.size() > max_bytes) {
      warn_once(fmt::format(
          "a player may have {} predicted entities, of {} bytes each and {} in all: the rest are "
          "not predicted",
          detail::max_predicted_entities, detail::max_record_bytes, max_bytes));
      owned.resize(count);
      break;
    }
    detail::append_record(owned[count], record, list);
  }
  return list;
}

std::string PredictionSender::pack_scenery(Entity player, std::span<const Entity> owned,
                                           Copy& copy) {
  const auto is_scenery = [&](Entity entity) {
    return std::ranges::count(owned, entity) == 0 && search_.is_visible(entity, player);
  };
  const float reach = codec_.rules().reach;
  const bool with_far = copy.messages_left == 0;
  copy.messages_left = with_far ? messages_per_far_update - 1 : copy.messages_left - 1;
  // What was near may have jumped away. The near ones go first, because the rest may have to wait.
  const std::vector<Entity> was_near =
      std::exchange(copy.near, search_.around(owned, reach * near_share));
  const std::vector<Entity> further = with_far ? search_.around(owned, reach) : was_near;

  std::string list;
  std::erase_if(copy.scenery, [&](const auto& entry) {
    const bool goes =
        !is_scenery(entry.first) || (with_far && !std::ranges::binary_search(further, entry.first));
    if (goes) {
      detail::append_record(entry.first, {}, list);
    }
    return goes;
  });
  for (const std::span<const Entity> found : {std::span(std::as_const(copy.near)), {further}}) {
    for (const Entity entity : found) {
      if (list.size() > max_bytes) {
        copy.messages_left = 0;
        return list;
      }
      if (is_scenery(entity)) {
        update(entity, copy, list);
      }
    }
  }
  return list;
}

void PredictionSender::update(Entity entity, Copy& copy, std::string& list) {
  const auto [cached, is_new] = packed_.try_emplace(entity.id());
  auto& [record, hash] = cached->second;
  if (is_new) {
    record =
        codec_.pack(simulation_->world().storage(), entity, detail::PredictedUse::with_scenery);
    hash = std::hash<std::string>()(record);
  }
  const auto known = copy.scenery.find(entity);
  const bool has_it = known != copy.scenery.end();
  if (has_it && known->second == hash) {
    return;
  }
  if (record.size() > detail::max_record_bytes ||
      (!has_it && copy.scenery.size() == detail::max_scenery_entities)) {
    warn_once(fmt::format(
        "a predictor may have {} entities of scenery, of {} bytes each: the rest are left out, so "
        "lower the reach of the PredictionRules",
        detail::max_scenery_entities, detail::max_record_bytes));
    return;
  }
  if (!has_it) {
    check_assets(record);
  }
  copy.scenery[entity] = hash;
  detail::append_record(entity, record, list);
}

void PredictionSender::check_assets(const detail::Record& record) {
  for (const detail::PredictionCodec::Value& value : codec_.unpack(record)) {
    for (const detail::Leaf& leaf : value.kind->leaves) {
      for (std::size_t index = 0; leaf.type->asset != nullptr && index < value.count; ++index) {
        const std::byte* text = &value.bytes[(index * value.kind->type->size) + leaf.offset];
        const std::string_view all(reinterpret_cast<const char*>(text), leaf.type->size);
        const std::string name(all.substr(0, all.find('\0')));
        if (!name.empty() &&
            std::ranges::count(simulation_->public_assets(), name, &PublicAssetFile::name) == 0) {
          warn_once("predictors lack the asset '" + protocol::printable(name) +
                    "', which their scenery names: give it `public = true` in the scene");
        }
      }
    }
  }
}

void PredictionSender::warn_once(const std::string& message) {
  constexpr std::size_t most = 64;
  if (warnings_.size() < most && warnings_.insert(message).second) {
    log_->warn(message);
  }
}

}  // namespace orrery::server
