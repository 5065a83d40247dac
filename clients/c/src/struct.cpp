// Commands, inputs and events by their names, and the values in them.
#include <algorithm>
#include <utility>

#include <orrery/protocol/per_thread.hpp>

#include "guard.hpp"
#include "handles.hpp"

using namespace orrery::c;
using orrery::protocol::Fields;
using orrery::protocol::Scalar;

namespace {

Scalar scalar_of(const OrreryValue& value) {
  switch (value.kind) {
    case ORRERY_BOOL:
      return value.integer != 0;
    case ORRERY_SIGNED:
      return value.integer;
    case ORRERY_UNSIGNED:
      return static_cast<std::uint64_t>(value.integer);
    case ORRERY_NUMBER:
      return value.number;
    case ORRERY_TEXT:
      return text_of(value.text);
    default:
      throw std::invalid_argument("there is no kind of value " + std::to_string(value.kind));
  }
}

struct ValueMaker {
  OrreryValue operator()(bool value) const {
    return {ORRERY_BOOL, value ? 1 : 0, value ? 1.0 : 0.0, ""};
  }
  OrreryValue operator()(std::int64_t value) const {
    return {ORRERY_SIGNED, value, static_cast<double>(value), ""};
  }
  OrreryValue operator()(std::uint64_t value) const {
    return {ORRERY_UNSIGNED, static_cast<std::int64_t>(value), static_cast<double>(value), ""};
  }
  OrreryValue operator()(double value) const { return {ORRERY_NUMBER, 0, value, ""}; }
  OrreryValue operator()(const std::string& value) const {
    auto& kept = orrery::protocol::per_thread<std::string, ValueMaker>();
    kept = value;
    return {ORRERY_TEXT, 0, 0, kept.c_str()};
  }
};

}  // namespace

OrreryValue orrery::c::value_of(const Scalar& scalar) { return std::visit(ValueMaker(), scalar); }

int32_t orrery_struct_new(const char* name, OrreryStruct** made) noexcept {
  return guarded([&] {
    required(made) = nullptr;
    *made = std::make_unique<OrreryStruct>(OrreryStruct{{.name = text_of(name)}}).release();
  });
}

void orrery_struct_free(OrreryStruct* value) noexcept { delete value; }

int32_t orrery_struct_set(OrreryStruct* value, const char* field, const OrreryValue* to) noexcept {
  return guarded([&] {
    Fields& fields = required(value).fields;
    Fields::value_type entry(text_of(field), scalar_of(required(to)));
    std::erase_if(fields, [&](const auto& other) { return other.first == entry.first; });
    fields.push_back(std::move(entry));
  });
}

int32_t orrery_struct_set_number(OrreryStruct* value, const char* field, double to) noexcept {
  const OrreryValue number{ORRERY_NUMBER, 0, to, nullptr};
  return orrery_struct_set(value, field, &number);
}

int32_t orrery_struct_set_text(OrreryStruct* value, const char* field, const char* to) noexcept {
  const OrreryValue text{ORRERY_TEXT, 0, 0, to};
  return orrery_struct_set(value, field, &text);
}

int32_t orrery_struct_set_data(OrreryStruct* value, const void* data, size_t size) noexcept {
  return guarded([&] {
    const auto bytes = array_of(static_cast<const std::byte*>(data), size);
    required(value).data.assign(bytes.begin(), bytes.end());
  });
}

const char* orrery_struct_name(const OrreryStruct* value) noexcept {
  return value != nullptr ? value->name.c_str() : nullptr;
}

const char* orrery_struct_field(const OrreryStruct* value, int32_t index) noexcept {
  const auto position = static_cast<std::size_t>(index);
  return value != nullptr && position < value->fields.size() ? value->fields[position].first.c_str()
                                                             : nullptr;
}

int32_t orrery_struct_get(const OrreryStruct* value, const char* field, OrreryValue* got) noexcept {
  return guarded([&] {
    const Fields& fields = required(value).fields;
    const auto found = std::ranges::find(fields, text_of(field), &Fields::value_type::first);
    required(got) = value_of(found != fields.end() ? found->second : Scalar());
    return found != fields.end();
  });
}
