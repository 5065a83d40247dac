#include "predictor.hpp"

#include <algorithm>
#include <utility>

namespace orrery::prediction {
namespace {

/// Doubles hold such ticks exactly, and adding to one cannot overflow.
constexpr std::uint64_t max_tick = std::uint64_t{1} << 52;

Module module_of(void (*install)(Module&)) {
  Module module;
  module.use(install);
  return module;
}

void check_version(const PredictionCodec& codec, const detail::PredictionOffer& offer) {
  const PredictionRules& rules = codec.rules();
  const auto describe = [](std::string_view name, std::uint32_t version) {
    return "version " + std::to_string(version) + " of '" + std::string(name) + "'";
  };
  const std::string own = "the predictor is " + describe(rules.name, rules.version);
  if (offer.name != rules.name || offer.version != rules.version) {
    throw Error(own + ", and the server runs " + describe(offer.name, offer.version) +
                ": use the predictor that was built with the server");
  }
  if (offer.fingerprint != codec.fingerprint()) {
    throw Error(own +
                ", but the server's predicted components or systems differ from its own: build "
                "both from the same source");
  }
}

}  // namespace

Predictor::Predictor(std::string_view name, void (*install)(Module&))
    : module_(module_of(install)), codec_(module_) {
  if (name != codec_.rules().name) {
    throw Error("orrery_add_predictor was given the name '" + std::string(name) +
                "', and the PredictionRules have '" + std::string(codec_.rules().name) + "'");
  }
}

void Predictor::stop() {
  rollback_.reset();
  offer_.reset();
  early_scenery_.clear();
  early_inputs_.clear();
  status_.tick = status_.confirmed_tick = status_.confirmed_input = 0;
}

void Predictor::start(std::string_view offer) {
  stop();
  if (offer.empty()) {
    throw Error("the server's world has no predicted systems");
  }
  detail::PredictionOffer decoded = detail::PredictionOffer::decode(offer);
  check_version(codec_, decoded);
  std::erase_if(assets_, [&](const auto& entry) {
    return std::ranges::count(decoded.assets, entry.first,
                              &detail::PredictionOffer::Asset::sha256) == 0;
  });
  offer_ = std::move(decoded);
  begin_if_ready();
}

const std::string* Predictor::wanted_asset() const {
  if (offer_ && !rollback_) {
    for (const detail::PredictionOffer::Asset& asset : offer_->assets) {
      if (!assets_.contains(asset.sha256)) {
        return &asset.sha256;
      }
    }
  }
  return nullptr;
}

void Predictor::give_asset(std::string bytes) {
  if (const std::string* wanted = wanted_asset()) {
    assets_[*wanted] = std::move(bytes);
    begin_if_ready();
  }
}

void Predictor::begin_if_ready() {
  if (!offer_ || wanted_asset() != nullptr) {
    return;
  }
  PredictedWorld::Assets by_name;
  for (const detail::PredictionOffer::Asset& asset : offer_->assets) {
    by_name.emplace(asset.name, assets_.at(asset.sha256));
  }
  rollback_ = std::make_unique<Rollback>(module_, codec_, *offer_, by_name, status_);
  for (const auto& [tick, values] : std::exchange(early_inputs_, {})) {
    rollback_->input(tick, values);
  }
}

void Predictor::receive(std::uint64_t tick, std::uint64_t input_tick, std::string_view owned,
                        std::string_view scenery) {
  if (!offer_) {
    return;
  }
  if (owned.size() < sizeof(Entity) || tick > max_tick) {
    throw Error("the server's prediction data is nonsense");
  }
  // One message may take all the scenery away, and bring as much again.
  for (auto& [entity, record] : detail::read_records(scenery, 2 * detail::max_scenery_entities)) {
    if (record.empty() && !rollback_) {
      early_scenery_.erase(entity);
    } else {
      early_scenery_[entity] = std::move(record);
    }
  }
  if (rollback_) {
    status_.confirmed_input = std::max(status_.confirmed_input, input_tick);
    rollback_->receive(
        tick, detail::load<Entity>(std::as_bytes(std::span(owned)).data()),
        detail::read_records(owned.substr(sizeof(Entity)), detail::max_predicted_entities),
        std::exchange(early_scenery_, {}));
  } else if (early_scenery_.size() > detail::max_scenery_entities) {
    throw Error("the server sent more scenery than it may");
  }
}

void Predictor::input(std::uint64_t tick, std::span<const std::int64_t> values) {
  if (rollback_) {
    rollback_->input(tick, values);
    return;
  }
  early_inputs_[tick].assign(values.begin(), values.end());
  if (early_inputs_.size() > Rollback::max_ticks_ahead) {
    early_inputs_.erase(early_inputs_.begin());
  }
}

std::optional<double> Predictor::read(std::uint64_t key, std::string_view component,
                                      std::string_view field) const {
  const Record* record = rollback_ ? rollback_->record_of(key) : nullptr;
  if (record == nullptr) {
    return std::nullopt;
  }
  for (const PredictionCodec::Value& value : codec_.unpack(*record)) {
    if (value.kind->type->name != component || !value.enabled) {
      continue;
    }
    const auto leaf = std::ranges::find(value.kind->leaves, field, &detail::Leaf::path);
    if (leaf == value.kind->leaves.end() || leaf->type->kind == FieldKind::text ||
        value.count == 0) {
      return field.empty() ? std::optional(1.0) : std::nullopt;
    }
    return detail::visit_kind(leaf->type->kind, [&]<class T>(T /*zero*/) {
      using Number = std::conditional_t<std::is_same_v<T, Entity>, std::uint64_t, T>;
      return static_cast<double>(detail::load<Number>(&value.bytes[leaf->offset]));
    });
  }
  return std::nullopt;
}

}  // namespace orrery::prediction
