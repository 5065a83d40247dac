#include "structs.hpp"

#include <algorithm>
#include <cmath>

#include <orrery/ecs/detail/intake.hpp>

namespace orrery::prediction {
namespace {

std::size_t words_in(const detail::Leaf& leaf) {
  return leaf.type->kind == FieldKind::text ? (leaf.type->size + 7) / 8 : 1;
}

// Every program that Orrery runs in is little-endian, so a word starts with the value's own bytes.
void store_words(const detail::Leaf& leaf, const std::byte* value, std::int64_t* words) {
  std::memcpy(words, value, leaf.type->size);
  if (leaf.type->kind != FieldKind::text) {
    detail::visit_kind(leaf.type->kind, [&]<class T>(T /*zero*/) {
      if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): it is a number.
        *words = detail::load<T>(value);
      }
    });
  }
}

// As the server brings an input into range.
template <class T>
bool bring_into_range(const detail::Leaf& leaf, std::int64_t word, std::byte* place) {
  T number{};
  if constexpr (std::is_floating_point_v<T>) {
    number = detail::load<T>(place);
    if (!std::isfinite(number)) {
      return false;
    }
  } else {
    number = static_cast<T>(word);
    const auto names = leaf.type->enumerators;
    if (static_cast<std::int64_t>(number) != word ||
        (!names.empty() && std::ranges::count(names, word, &Enumerator::value) == 0)) {
      return false;
    }
  }
  const auto bound = [](double declared) {
    return std::is_same_v<T, float> && std::abs(declared) < 1e38 ? static_cast<float>(declared)
                                                                 : declared;
  };
  const auto exact = static_cast<double>(number);
  const double nearest = std::min(std::max(exact, bound(leaf.minimum)), bound(leaf.maximum));
  number = nearest == exact ? number : static_cast<T>(nearest);
  std::memcpy(place, &number, sizeof number);
  return true;
}

bool read_input(std::span<const detail::Leaf> leaves, const std::int64_t* words, std::byte* value) {
  for (const detail::Leaf& leaf : leaves) {
    std::byte* place = value + leaf.offset;
    std::memcpy(place, words, leaf.type->size);
    const auto fits = [&]<class T>(T /*zero*/) {
      if constexpr (std::is_same_v<T, Entity>) {
        return true;
      } else {
        return bring_into_range<T>(leaf, *words, place);
      }
    };
    if (leaf.type->kind != FieldKind::text && !detail::visit_kind(leaf.type->kind, fits)) {
      return false;
    }
    words += words_in(leaf);
  }
  return true;
}

}  // namespace

Structs::Structs(const detail::PredictionOffer& offer, const Module& module,
                 std::span<const ComponentType* const> events) {
  for (const detail::PredictionOffer::Struct& offered : offer.structs) {
    structs_.push_back({offered.words});
  }
  for (const detail::Intake* intake : module.contents().attached<detail::Intake>()) {
    const ComponentType& type = *intake->type;
    if (intake->kind == detail::Intake::Kind::input &&
        std::ranges::count(default_inputs_, &type, &TypedValue::type) == 0) {
      match(offer, type, true);
      // Even a tag has an address.
      std::vector<std::byte> bytes(type.size + 1);
      std::memcpy(bytes.data(), type.default_value, type.size);
      default_inputs_.push_back({&type, std::move(bytes)});
    }
  }
  for (const ComponentType* type : events) {
    match(offer, *type, false);
  }
}

void Structs::match(const detail::PredictionOffer& offer, const ComponentType& type,
                    bool is_input) {
  Struct own{0, &type, is_input, detail::leaves_of(type)};
  for (const detail::Leaf& leaf : own.leaves) {
    if (leaf.type->kind == FieldKind::entity) {
      own.references.push_back(own.words);
    }
    own.words += words_in(leaf);
  }
  // A struct that is both is listed as an input first, and inputs are matched first.
  for (std::size_t index = 0; index < structs_.size(); ++index) {
    const detail::PredictionOffer::Struct& offered = offer.structs[index];
    if (structs_[index].type == nullptr && offered.name == type.name &&
        offered.layout == detail::layout_of(type) && offered.words == own.words) {
      structs_[index] = std::move(own);
      return;
    }
  }
  throw Error("the predictor is of another version than the server, which lacks its " +
              std::string(is_input ? "input " : "event ") + std::string(type.name) +
              " or declares it otherwise: build both from the same source");
}

std::optional<std::vector<TypedValue>> Structs::inputs_from(
    std::span<const std::int64_t> values) const {
  std::vector<TypedValue> inputs = default_inputs_;
  while (!values.empty()) {
    const auto number = static_cast<std::uint64_t>(values.front());
    if (number >= structs_.size() ||
        structs_[static_cast<std::size_t>(number)].words >= values.size()) {
      return std::nullopt;
    }
    const Struct& given = structs_[static_cast<std::size_t>(number)];
    if (given.is_input &&
        !read_input(given.leaves, values.data() + 1,
                    std::ranges::find(inputs, given.type, &TypedValue::type)->bytes.data())) {
      return std::nullopt;
    }
    values = values.subspan(1 + given.words);
  }
  return inputs;
}

Event Structs::event_from(std::uint64_t tick, const TypedValue& value) const {
  const auto found = std::ranges::find_if(
      structs_, [&](const Struct& own) { return own.type == value.type && !own.is_input; });
  Event event{tick, static_cast<std::size_t>(found - structs_.begin()), Words(found->words),
              found->references};
  for (std::size_t first = 0; const detail::Leaf& leaf : found->leaves) {
    store_words(leaf, &value.bytes[leaf.offset], &event.words[first]);
    first += words_in(leaf);
  }
  return event;
}

std::optional<Event> Structs::event_from(std::uint64_t tick,
                                         std::span<const std::int64_t> value) const {
  if (value.empty() || static_cast<std::uint64_t>(value.front()) >= structs_.size()) {
    return std::nullopt;
  }
  const auto type = static_cast<std::size_t>(value.front());
  const Struct& own = structs_[type];
  if (own.type == nullptr || own.is_input || own.words != value.size() - 1) {
    return std::nullopt;
  }
  return Event{tick, type, {value.begin() + 1, value.end()}, own.references};
}

}  // namespace orrery::prediction
