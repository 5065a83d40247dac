#include <algorithm>

#include <orrery/client/entity_view.hpp>

#include "records.hpp"

namespace orrery::client {

using protocol::Presence;
using protocol::Word;

namespace {

/// One component of an entity, as the server has it.
struct Stored {
  const protocol::ComponentSchema* schema = nullptr;
  Presence presence = Presence::absent;
  std::span<const Word> words{};

  [[nodiscard]] std::size_t elements() const {
    if (presence == Presence::absent) {
      return 0;
    }
    return schema->buffer ? words.size() / schema->fields.size() : 1;
  }
};

Stored stored(const detail::Records& records, detail::Record main, std::size_t component) {
  const std::optional<std::size_t> number = records.numbering().of_component(component);
  if (!number) {
    return {};
  }
  const protocol::StreamState& state = main.stream->state;
  const protocol::ComponentSchema& schema = state.schema()[*number];
  const auto [stream, slot] =
      schema.part == protocol::Part::main ? main : records.find(state.id(main.slot), schema.part);
  if (stream == nullptr) {
    return {};
  }
  const protocol::ComponentTable& table = stream->state.table(*number);
  const Presence presence = table.presence(slot);
  return presence != Presence::absent ? Stored{&schema, presence, table.words(slot)} : Stored{};
}

}  // namespace

std::uint64_t EntityView::id() const { return main_.stream->state.id(main_.slot); }

std::uint64_t EntityView::tick() const { return records_->known_at(*main_.stream); }

bool EntityView::has(std::size_t component) const {
  return stored(*records_, main_, component).presence != Presence::absent;
}

bool EntityView::has(std::string_view component) const {
  const auto index = protocol::find_component(records_->numbering().schema(), component);
  return index && has(*index);
}

bool EntityView::enabled(std::size_t component) const {
  return stored(*records_, main_, component).presence == Presence::enabled;
}

std::span<const Word> EntityView::words(std::size_t component) const {
  const detail::Numbering& numbering = records_->numbering();
  const Stored own = stored(*records_, main_, component);
  if (numbering.same_fields(component)) {
    return own.words;
  }
  std::vector<Word> words;
  for (std::size_t element = 0; element < own.elements(); ++element) {
    for (std::size_t field = 0; field < numbering.schema()[component].fields.size(); ++field) {
      const std::optional<std::size_t> place = numbering.of_field({component, field});
      words.push_back(place ? own.words[(element * own.schema->fields.size()) + *place] : 0);
    }
  }
  return records_->keep(id(), component, std::move(words));
}

std::size_t EntityView::elements(std::size_t component) const {
  return stored(*records_, main_, component).elements();
}

std::span<const Word> EntityView::words_of(Field field, std::size_t element) const {
  if (!field) {
    return {};
  }
  const Stored own = stored(*records_, main_, field->component);
  const std::optional<std::size_t> first =
      element < own.elements() ? records_->numbering().of_field(*field) : std::nullopt;
  if (!first) {
    return {};
  }
  const std::vector<protocol::FieldSchema>& fields = own.schema->fields;
  const bool is_text = fields[*first].kind == protocol::ValueKind::text;
  return own.words.subspan((element * fields.size()) + *first,
                           is_text ? protocol::end_of_value(fields, *first) - *first : 1);
}

std::optional<Word> EntityView::word(Field field, std::size_t element) const {
  const std::span<const Word> value = words_of(field, element);
  return value.empty() ? std::nullopt : std::optional(value.front());
}

std::optional<double> EntityView::number(Field field, std::size_t element) const {
  const std::optional<Word> value = word(field, element);
  if (!field || !value) {
    return std::nullopt;
  }
  return protocol::to_number(*value,
                             records_->numbering().schema()[field->component].fields[field->field]);
}

std::optional<double> EntityView::number(std::string_view component, std::string_view field) const {
  return number(protocol::find_field(records_->numbering().schema(), component, field));
}

std::optional<std::string> EntityView::text(Field field, std::size_t element) const {
  const std::span<const Word> value = words_of(field, element);
  if (!field || value.empty() ||
      records_->numbering().schema()[field->component].fields[field->field].kind !=
          protocol::ValueKind::text) {
    return std::nullopt;
  }
  return protocol::to_text(value);
}

}  // namespace orrery::client
