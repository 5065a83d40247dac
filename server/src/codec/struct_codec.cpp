#include "codec/struct_codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>
#include <orrery/protocol/printable.hpp>

#include "codec/word_codec.hpp"

namespace orrery::server {
namespace {

using protocol::Word;

template <class T>
T number_from(Word word, const protocol::FieldSchema& field) {
  if constexpr (std::is_floating_point_v<T>) {
    const double number = protocol::to_number(word, field);
    if (!std::isfinite(number)) {
      throw Error("is not finite");
    }
    return static_cast<T>(number);
  } else {
    if (!field.enumerators.empty() && field.name_of(word).empty()) {
      throw Error(fmt::format("has no enumerator for {}", word));
    }
    if (static_cast<Word>(static_cast<T>(word)) != word) {
      throw Error(fmt::format("cannot hold {}", word));
    }
    return static_cast<T>(word);
  }
}

template <class T>
T within_range(T number, const detail::Leaf& leaf, bool clamps) {
  // A float's bounds are rounded as it is, so that 0.1 passes maximum(0.1).
  const auto bound = [](double declared) {
    const bool rounds = std::is_same_v<T, float> && std::abs(declared) < 1e38;
    return rounds ? static_cast<float>(declared) : declared;
  };
  const auto exact = static_cast<double>(number);
  const double nearest = std::fmin(std::fmax(exact, bound(leaf.minimum)), bound(leaf.maximum));
  if (nearest != exact && !clamps) {
    throw Error(fmt::format("is {}, and must be at {} {}", number,
                            nearest > exact ? "least" : "most",
                            nearest > exact ? leaf.minimum : leaf.maximum));
  }
  return nearest == exact ? number : static_cast<T>(nearest);
}

void store_text(std::span<const Word> words, const detail::Leaf& leaf, std::byte* place) {
  const std::string text = protocol::to_text(words);
  if (text.size() > leaf.type->size) {
    throw Error(fmt::format("may have at most {} bytes", leaf.type->size));
  }
  if (!protocol::is_utf8(text)) {
    throw Error("is not UTF-8");
  }
  std::memset(place, 0, leaf.type->size);
  std::ranges::copy(std::as_bytes(std::span(text)), place);
}

}  // namespace

StructCodec::StructCodec(const ComponentType& type, protocol::Use use)
    : type_(&type),
      leaves_(detail::leaves_of(type)),
      schema_{std::string(type.name), use, fields_of(leaves_, false)} {
  schema_.defaults = encode(static_cast<const std::byte*>(type.default_value));
}

std::vector<Word> StructCodec::encode(const std::byte* value) const {
  std::vector<Word> words(schema_.fields.size());
  encode_words(leaves_, schema_.fields, {&value, 1}, words);
  return words;
}

void StructCodec::set_to_default(std::vector<std::byte>& value) const {
  // Even a struct with no fields takes a byte.
  value.assign(std::max<std::size_t>(type_->size, 1), {});
  std::memcpy(value.data(), type_->default_value, type_->size);
}

void StructCodec::decode(std::span<const Word> words, std::vector<std::byte>& value) const {
  if (words.size() != schema_.fields.size()) {
    throw Error(fmt::format("{} has {} words, and not {}", schema_.name, schema_.fields.size(),
                            words.size()));
  }
  set_to_default(value);
  for (std::size_t first = 0; const detail::Leaf& leaf : leaves_) {
    const std::size_t end = protocol::end_of_value(schema_.fields, first);
    std::byte* place = value.data() + leaf.offset;
    const auto store = [&]<class T>(T own) {
      if constexpr (std::is_same_v<T, Entity>) {
        own = std::bit_cast<Entity>(words[first]);
      } else {
        own = within_range(number_from<T>(words[first], schema_.fields[first]), leaf,
                           schema_.use == protocol::Use::input);
      }
      std::memcpy(place, &own, sizeof own);
    };
    try {
      leaf.type->kind == FieldKind::text
          ? store_text(words.subspan(first, end - first), leaf, place)
          : detail::visit_kind(leaf.type->kind, store);
    } catch (const Error& error) {
      throw Error(fmt::format("{}.{} {}", schema_.name, leaf.path, error.what()));
    }
    first = end;
  }
}

}  // namespace orrery::server
