#include <algorithm>
#include <cmath>

#include <orrery/protocol/messages.hpp>

#include "envelope.hpp"

namespace orrery::protocol {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

static_assert(static_cast<int>(Reason::too_slow) == static_cast<int>(wire::Reason::MAX));
static_assert(static_cast<int>(ValueKind::entity) == static_cast<int>(wire::ValueKind::MAX));

void check_limit(std::size_t count, std::size_t limit, const std::string& what) {
  if (count > limit) {
    throw ProtocolError(
        what + ": " + std::to_string(count) + " is over the limit of " + std::to_string(limit),
        Reason::too_large);
  }
}

auto put_text(Builder& builder, std::string_view text) {
  std::size_t size = std::min(text.size(), max_text_bytes);
  const auto continues_a_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (size > 0 && size < text.size() && continues_a_letter(text[size])) {
    --size;
  }
  return builder.CreateString(text.substr(0, size));
}

auto put_name(Builder& builder, const std::string& name) {
  check_limit(name.size(), max_text_bytes, "bytes in the name " + name);
  return builder.CreateString(name);
}

std::string get_text(const flatbuffers::String* text) {
  if (text == nullptr) {
    return {};
  }
  check_limit(text->size(), max_text_bytes, "bytes in a string");
  return text->str();
}

auto put(Builder& builder, const Enumerator& enumerator) {
  return wire::CreateEnumerator(builder, put_name(builder, enumerator.name), enumerator.value);
}
flatbuffers::Offset<wire::FieldSchema> put(Builder& builder, const FieldSchema& field);
flatbuffers::Offset<wire::ComponentSchema> put(Builder& builder, const ComponentSchema& component);

template <class Item>
auto put_all(Builder& builder, const std::vector<Item>& items, std::size_t limit,
             const std::string& what) {
  check_limit(items.size(), limit, what);
  std::vector<decltype(put(builder, items.front()))> offsets(items.size());
  std::ranges::transform(items, offsets.begin(),
                         [&](const Item& item) { return put(builder, item); });
  return builder.CreateVector(offsets);
}

flatbuffers::Offset<wire::FieldSchema> put(Builder& builder, const FieldSchema& field) {
  const auto enumerators =
      put_all(builder, field.enumerators, max_enumerators, "enumerators of " + field.name);
  return wire::CreateFieldSchema(builder, put_name(builder, field.name),
                                 static_cast<wire::ValueKind>(field.kind), field.step, enumerators);
}

flatbuffers::Offset<wire::ComponentSchema> put(Builder& builder, const ComponentSchema& component) {
  const auto fields =
      put_all(builder, component.fields, max_fields, "replicated fields of " + component.name);
  return wire::CreateComponentSchema(builder, put_name(builder, component.name), fields);
}

template <class Table, class Get>
auto get_all(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables, std::size_t limit,
             const char* what, Get get) {
  check_limit(size_of(tables), limit, what);
  std::vector<std::invoke_result_t<Get, const Table&>> items(size_of(tables));
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index] = get(*tables->Get(index));
  }
  return items;
}

Enumerator get_enumerator(const wire::Enumerator& table) {
  return {get_text(table.name()), table.value()};
}

FieldSchema get_field(const wire::FieldSchema& table) {
  if (!std::isfinite(table.step()) || table.step() < 0) {
    throw ProtocolError("a field's step is negative or not finite");
  }
  return {get_text(table.name()), static_cast<ValueKind>(table.kind()), table.step(),
          get_all(table.enumerators(), max_enumerators, "enumerators", get_enumerator)};
}

ComponentSchema get_component(const wire::ComponentSchema& table) {
  return {get_text(table.name()), get_all(table.fields(), max_fields, "fields", get_field)};
}

template <class Root>
const Root& verify(Bytes payload) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(payload.data()),
                                 payload.size());
  if (!verifier.VerifyBuffer<Root>(wire::ServerFrameIdentifier()) ||
      flatbuffers::GetRoot<Root>(payload.data())->message() == nullptr) {
    throw ProtocolError("a frame is not a valid Orrery message");
  }
  return *flatbuffers::GetRoot<Root>(payload.data());
}

}  // namespace

std::optional<std::uint16_t> agree_version(const Hello& hello) {
  const std::uint16_t version = std::min(hello.max_version, newest_version);
  if (version < std::max(hello.min_version, oldest_version)) {
    return std::nullopt;
  }
  return version;
}

Frame encode(const Hello& message) {
  Builder builder;
  return client_frame(builder, wire::CreateHello(builder, message.min_version, message.max_version,
                                                 put_text(builder, message.client)));
}

Frame encode(const Ping& message) {
  Builder builder;
  return client_frame(builder, wire::CreatePing(builder, message.token));
}

Frame encode(const Resync& /*message*/) {
  Builder builder;
  return client_frame(builder, wire::CreateResync(builder));
}

Frame encode(const Welcome& message) {
  Builder builder;
  const auto components = put_all(builder, message.schema, max_components, "replicated components");
  const auto application = put_text(builder, message.application);
  const auto application_version = put_text(builder, message.application_version);
  const auto scene = put_text(builder, message.scene);
  return server_frame(
      builder,
      wire::CreateWelcome(builder, message.version, message.epoch, application, application_version,
                          scene, message.tick_rate, message.ticks_per_snapshot, components));
}

Frame encode(const Goodbye& message) {
  Builder builder;
  return server_frame(builder,
                      wire::CreateGoodbye(builder, static_cast<wire::Reason>(message.reason),
                                          put_text(builder, message.detail)));
}

Frame encode(const Pong& message) {
  Builder builder;
  return server_frame(builder, wire::CreatePong(builder, message.token));
}

Frame encode(const Snapshot& message) {
  Builder builder;
  return server_frame(builder,
                      wire::CreateSnapshot(builder, message.tick, message.blocks, message.reset));
}

ClientMessage decode_client_message(Bytes payload) {
  const auto& frame = verify<wire::ClientFrame>(payload);
  if (const auto* hello = frame.message_as_Hello()) {
    return Hello{hello->min_version(), hello->max_version(), get_text(hello->client())};
  }
  if (const auto* ping = frame.message_as_Ping()) {
    return Ping{ping->token()};
  }
  if (frame.message_as_Resync() != nullptr) {
    return Resync{};
  }
  return Unknown{};
}

ServerMessage decode_server_message(Bytes payload) {
  const auto& frame = verify<wire::ServerFrame>(payload);
  if (const auto* block = frame.message_as_Block()) {
    return Block(*block);
  }
  if (const auto* snapshot = frame.message_as_Snapshot()) {
    return Snapshot{snapshot->tick(), snapshot->blocks(), snapshot->reset()};
  }
  if (const auto* pong = frame.message_as_Pong()) {
    return Pong{pong->token()};
  }
  if (const auto* goodbye = frame.message_as_Goodbye()) {
    return Goodbye{static_cast<Reason>(goodbye->reason()), get_text(goodbye->detail())};
  }
  if (const auto* welcome = frame.message_as_Welcome()) {
    return Welcome{welcome->version(),
                   welcome->epoch(),
                   get_text(welcome->application()),
                   get_text(welcome->application_version()),
                   get_text(welcome->scene()),
                   welcome->tick_rate(),
                   welcome->ticks_per_snapshot(),
                   get_all(welcome->components(), max_components, "components", get_component)};
  }
  return Unknown{};
}

}  // namespace orrery::protocol
