#include "persistence/value_match.hpp"

#include <algorithm>

#include <orrery/protocol/quantise.hpp>

#include "persistence/archive.hpp"

namespace orrery::server {
namespace {

using protocol::FieldSchema;
using protocol::ValueKind;
using protocol::Word;

bool is_whole(ValueKind kind) {
  return kind == ValueKind::boolean || kind == ValueKind::signed_integer ||
         kind == ValueKind::unsigned_integer;
}

bool is_real(ValueKind kind) { return kind == ValueKind::float32 || kind == ValueKind::float64; }

// A word does not say how wide its field is. EntryApplier refuses a number that is out of range.
std::optional<Word> convert_word(Word word, const FieldSchema& from, const FieldSchema& to) {
  if (const std::string_view name = from.name_of(word); !name.empty() && !to.enumerators.empty()) {
    const auto found = std::ranges::find(to.enumerators, name, &protocol::Enumerator::name);
    return found != to.enumerators.end() ? std::optional(found->value) : std::nullopt;
  }
  if (from.kind == to.kind || (is_whole(from.kind) && is_whole(to.kind))) {
    return word;
  }
  if (is_real(to.kind) && (is_whole(from.kind) || is_real(from.kind))) {
    const double number = protocol::to_number(word, from);
    const Word converted = protocol::quantise(number, to);
    return protocol::to_number(converted, to) == number ? std::optional(converted) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

void require_fit(const protocol::Value& value, std::span<const protocol::StructSchema> structs) {
  if (value.type >= structs.size() || value.words.size() != structs[value.type].fields.size()) {
    throw Damaged("a value in the journal does not fit its struct");
  }
}

ValueMatch::ValueMatch(std::span<const protocol::StructSchema> from,
                       std::span<const protocol::StructSchema> to)
    : from_(from), to_(to) {
  for (const protocol::StructSchema& saved : from) {
    matches_.push_back(match(saved));
  }
}

// A text is several fields of one name, so each field is used once.
ValueMatch::StructMatch ValueMatch::match(const protocol::StructSchema& saved) const {
  const auto found = std::ranges::find_if(to_, [&](const protocol::StructSchema& own) {
    return own.name == saved.name && own.use == saved.use;
  });
  if (found == to_.end()) {
    return {};
  }
  StructMatch match{static_cast<std::uint16_t>(found - to_.begin())};
  for (const FieldSchema& field : saved.fields) {
    std::optional<std::size_t> place;
    for (std::size_t index = 0; !place && index < found->fields.size(); ++index) {
      if (found->fields[index].name == field.name && std::ranges::count(match.fields, index) == 0) {
        place = index;
      }
    }
    match.fields.push_back(place);
  }
  return match;
}

void ValueMatch::convert(Entry& entry, Losses& losses) const {
  std::vector<protocol::Value> kept;
  for (protocol::Value& value : entry.values) {
    if (convert(value, losses)) {
      kept.push_back(std::move(value));
    }
  }
  entry.values = std::move(kept);
}

bool ValueMatch::convert(protocol::Value& value, Losses& losses) const {
  require_fit(value, from_);
  const protocol::StructSchema& saved = from_[value.type];
  const StructMatch& match = matches_[value.type];
  if (!match.type) {
    losses.add(saved.name, "is in the journal, and is no longer accepted");
    return false;
  }
  const protocol::StructSchema& now = to_[*match.type];
  std::vector<Word> words = now.defaults;
  for (std::size_t index = 0; index < saved.fields.size(); ++index) {
    const FieldSchema& field = saved.fields[index];
    const std::optional<std::size_t> place = match.fields[index];
    const auto word =
        place ? convert_word(value.words[index], field, now.fields[*place]) : std::nullopt;
    if (place && word) {
      words[*place] = *word;
    } else {
      losses.add(saved.name + '.' + field.name, "is in the journal, and no field can now hold it");
    }
  }
  value.type = *match.type;
  value.words = std::move(words);
  return true;
}

}  // namespace orrery::server
