#include <algorithm>

#include <orrery/client/entity_view.hpp>

#include "records.hpp"

namespace orrery::client {

using protocol::Presence;
using protocol::Word;

namespace {

Presence presence_in(detail::Record record, std::size_t component) {
  return record.stream != nullptr ? record.stream->state.table(component).presence(record.slot)
                                  : Presence::absent;
}

}  // namespace

std::uint64_t EntityView::id() const { return main_.stream->state.id(main_.slot); }

std::uint64_t EntityView::tick() const {
  return main_.stream->kind == detail::Stream::Kind::live
             ? std::max(main_.stream->tick, records_->horizon())
             : records_->horizon();
}

const protocol::Schema& EntityView::schema() const { return main_.stream->state.schema(); }

detail::Record EntityView::record_of(std::size_t component) const {
  const protocol::Part part = schema()[component].part;
  return part == protocol::Part::main ? main_ : records_->find(id(), part);
}

bool EntityView::has(std::size_t component) const {
  return presence_in(record_of(component), component) != Presence::absent;
}

bool EntityView::has(std::string_view component) const {
  const auto index = protocol::find_component(schema(), component);
  return index && has(*index);
}

bool EntityView::enabled(std::size_t component) const {
  return presence_in(record_of(component), component) == Presence::enabled;
}

std::span<const Word> EntityView::words(std::size_t component) const {
  if (!has(component)) {
    return {};
  }
  const auto [stream, slot] = record_of(component);
  return stream->state.table(component).words(slot);
}

std::size_t EntityView::elements(std::size_t component) const {
  if (schema()[component].buffer) {
    return words(component).size() / schema()[component].fields.size();
  }
  return has(component) ? 1 : 0;
}

std::span<const Word> EntityView::words_from(Field field, std::size_t element) const {
  if (!field || element >= elements(field->component)) {
    return {};
  }
  return words(field->component)
      .subspan((element * schema()[field->component].fields.size()) + field->field);
}

std::optional<Word> EntityView::word(Field field, std::size_t element) const {
  const std::span<const Word> rest = words_from(field, element);
  return rest.empty() ? std::nullopt : std::optional(rest.front());
}

std::optional<double> EntityView::number(Field field, std::size_t element) const {
  const std::optional<Word> value = word(field, element);
  if (!field || !value) {
    return std::nullopt;
  }
  return protocol::to_number(*value, schema()[field->component].fields[field->field]);
}

std::optional<double> EntityView::number(std::string_view component, std::string_view field) const {
  return number(protocol::find_field(schema(), component, field));
}

std::optional<std::string> EntityView::text(Field field, std::size_t element) const {
  const std::span<const Word> rest = words_from(field, element);
  if (!field || rest.empty()) {
    return std::nullopt;
  }
  const auto& fields = schema()[field->component].fields;
  if (fields[field->field].kind != protocol::ValueKind::text) {
    return std::nullopt;
  }
  return protocol::to_text(rest.first(protocol::end_of_value(fields, field->field) - field->field));
}

}  // namespace orrery::client
