#include <algorithm>
#include <bit>

#include <orrery/protocol/messages.hpp>
#include <orrery/protocol/per_thread.hpp>

#include "asset_tables.hpp"
#include "datagram_tables.hpp"
#include "encodings.hpp"
#include "match_tables.hpp"
#include "play_tables.hpp"
#include "prediction_tables.hpp"

namespace orrery::protocol {
namespace {

static_assert(static_cast<int>(Reason::finished) == static_cast<int>(wire::Reason::MAX));
static_assert(static_cast<int>(ValueKind::text) == static_cast<int>(wire::ValueKind::MAX));
static_assert(static_cast<int>(Part::owner) == static_cast<int>(wire::Part::MAX));
static_assert(capability::all == static_cast<std::uint64_t>(wire::Capability::ANY));

void check_component(const ComponentSchema& component) {
  if (component.buffer && component.fields.empty()) {
    throw ProtocolError("the buffer " + component.name + " has no fields");
  }
  const auto fits = [&](const FieldSchema& field) {
    return field.step == component.fields[0].step && field.step >= 1e-6 && field.step <= 1;
  };
  if (component.rotation &&
      (component.fields.size() != 4 || !std::ranges::all_of(component.fields, fits))) {
    throw ProtocolError("the rotation " + component.name +
                        " must have four fields, with one step from 0.000001 to 1");
  }
}

template <class Described>
std::size_t entries_of(const std::vector<Described>& all) {
  std::size_t entries = all.size();
  for (const Described& one : all) {
    for (const FieldSchema& field : one.fields) {
      entries += 1 + field.enumerators.size();
    }
  }
  return entries;
}

flatbuffers::Offset<wire::ComponentSchema> put_component(Builder& builder,
                                                         const ComponentSchema& component) {
  const auto fields = put_all(builder, component.fields, max_fields,
                              "replicated fields of " + component.name, put_field);
  check_component(component);
  return wire::CreateComponentSchema(builder, put_name(builder, component.name), fields,
                                     component.buffer, component.enableable, component.singleton,
                                     component.rotation, static_cast<wire::Part>(component.part));
}

flatbuffers::Offset<wire::View> put_view(Builder& builder, const View& view) {
  return wire::CreateView(
      builder, view.x, view.z, view.width, view.depth, view.follow, view.tier,
      put_all(builder, view.components, max_view_components, "components of a view", put_name));
}

auto put_views(Builder& builder, const std::vector<View>& views) {
  check_views(views);
  const auto offsets = put_all(builder, views, max_views, "views", put_view);
  constexpr std::size_t rest_of_message = 1024 + max_token_bytes;
  check_limit(builder.GetSize(), max_client_payload - rest_of_message, "bytes of views");
  return offsets;
}

ComponentSchema get_component(const wire::ComponentSchema& table) {
  ComponentSchema component{get_text(table.name()),
                            get_all(table.fields(), max_fields, "fields", get_field),
                            table.buffer(),
                            table.enableable(),
                            table.singleton(),
                            table.rotation(),
                            checked_part(static_cast<std::uint64_t>(table.part()))};
  check_component(component);
  return component;
}

// The verifier does not check that a struct is aligned.
Extent get_extent(const void* bytes) {
  Extent extent;
  if (bytes != nullptr) {
    std::memcpy(&extent, bytes, sizeof extent);
  }
  return extent;
}

View get_view(const wire::View& table) {
  const auto get_name = [](const flatbuffers::String& name) { return get_text(&name); };
  return {table.x(),
          table.z(),
          table.width(),
          table.depth(),
          table.follow(),
          table.tier(),
          get_all(table.components(), max_view_components, "components of a view", get_name)};
}

std::vector<View> get_views(const Tables<wire::View>* tables) {
  std::vector<View> views = get_all(tables, max_views, "views", get_view);
  check_views(views);
  return views;
}

void get_timing(const wire::Snapshot& table, Snapshot& snapshot) {
  snapshot.paused = table.paused();
  snapshot.least_lag = std::min(table.least_lag(), snapshot.lag);
  snapshot.tightest_input = table.tightest_input();
  snapshot.tightest_lead = table.tightest_lead();
  std::vector<std::uint64_t> numbers;
  copy_out(table.tier_lags(), numbers);
  for (std::size_t tier = 0; tier < std::min<std::size_t>(numbers.size(), tier_count); ++tier) {
    snapshot.tier_lags[tier] = std::min(numbers[tier], snapshot.tick);
  }
  check_limit(size_of(table.timed_streams()), 2 * max_timed_streams, "timed streams");
  if (size_of(table.timed_streams()) != size_of(table.stream_tiers())) {
    throw ProtocolError("a Snapshot must have one tier for each timed stream");
  }
  copy_out(table.timed_streams(), numbers);
  for (std::uint32_t index = 0; index < numbers.size(); ++index) {
    const std::uint8_t tier = table.stream_tiers()->Get(index);
    snapshot.stream_tiers.push_back({numbers[index], tier < tier_count ? tier : StreamTier::none});
  }
}

template <class Root>
const Root& verify(Bytes payload) {
  // Many offsets can point to one table, so only this count bounds what a small frame decodes to.
  constexpr unsigned max_tables = max_schema_entries + max_public_assets + 2;
  constexpr unsigned max_depth = 16;
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(payload.data()),
                                 payload.size(), max_depth, max_tables);
  if (!verifier.VerifyBuffer<Root>(wire::ServerFrameIdentifier()) ||
      flatbuffers::GetRoot<Root>(payload.data())->message() == nullptr) {
    throw ProtocolError("a frame is not a valid Orrery message");
  }
  return *flatbuffers::GetRoot<Root>(payload.data());
}

Builder& kept_builder() {
  auto& builder = per_thread<Builder>();
  builder.Clear();
  return builder;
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
  const auto views = put_views(builder, message.views);
  check_limit(message.token.size(), max_token_bytes, "bytes in a token");
  const auto token = builder.CreateString(message.token);
  const auto world = put_name(builder, message.world);
  const auto match = put_request(builder, message.match);
  const auto ticket = put_key(builder, message.ticket, "a ticket");
  return client_frame(
      builder, wire::CreateHello(builder, message.min_version, message.max_version,
                                 put_text(builder, message.client), message.capabilities, views,
                                 token, world, match, ticket));
}

Frame encode(const Ping& message) {
  Builder builder;
  return client_frame(builder, wire::CreatePing(builder, message.token, message.received));
}

Frame encode(const Resync& message) {
  Builder builder;
  check_limit(message.streams.size(), max_resync_streams, "streams");
  return client_frame(builder,
                      wire::CreateResync(builder, vector_or_absent(builder, message.streams)));
}

Frame encode(const Ack& message) {
  Builder builder;
  return client_frame(builder, wire::CreateAck(builder, message.tick));
}

Frame encode(const SetViews& message) {
  Builder builder;
  return client_frame(
      builder, wire::CreateSetViews(builder, message.serial, put_views(builder, message.views)));
}

Frame encode(const Welcome& message) {
  Builder builder;
  check_limit(entries_of(message.schema) + entries_of(message.structs), max_schema_entries,
              "replicated components, structs, fields and enumerators");
  const auto components =
      put_all(builder, message.schema, max_components, "replicated components", put_component);
  const auto structs =
      put_all(builder, message.structs, max_structs, "commands, inputs and events", put_struct);
  const auto application = put_text(builder, message.application);
  const auto application_version = put_text(builder, message.application_version);
  const auto extent = std::bit_cast<wire::Extent>(message.extent);
  const auto scene = put_text(builder, message.scene);
  const auto assets =
      put_all(builder, message.assets, max_public_assets, "public assets", put_asset);
  const auto predictor = message.predictor.empty() ? 0 : put_text(builder, message.predictor);
  const auto prediction = put_predictor_bytes(builder, message.prediction);
  return server_frame(
      builder,
      wire::CreateWelcome(builder, message.version, message.epoch, application, application_version,
                          scene, message.tick_rate, message.ticks_per_snapshot, components,
                          message.capabilities, message.max_view, &extent, structs, message.durable,
                          assets, predictor, prediction));
}

Frame encode(const Goodbye& message) {
  Builder builder;
  const auto destination = put_destination(builder, message.destination);
  return server_frame(builder,
                      wire::CreateGoodbye(builder, static_cast<wire::Reason>(message.reason),
                                          put_text(builder, message.detail), destination));
}

void append(const Pong& message, std::vector<std::byte>& bytes) {
  Builder& builder = kept_builder();
  append_server_frame(builder, wire::CreatePong(builder, message.token, message.clock), bytes);
}

void append(const Snapshot& message, std::vector<std::byte>& bytes) {
  Builder& builder = kept_builder();
  const std::vector<StreamTier>& timed = message.stream_tiers;
  const auto column = [&]<class T>(T StreamTier::* member) {
    return timed.empty() ? 0 : builder.CreateVector<T>(timed.size(), [&](std::size_t index) {
      return timed[index].*member;
    });
  };
  const auto streams = column(&StreamTier::stream);
  const auto tiers = column(&StreamTier::tier);
  const auto lags = std::ranges::max(message.tier_lags) == 0
                        ? 0
                        : builder.CreateVector(message.tier_lags.data(), tier_count);
  const auto deaths = vector_or_absent(builder, message.missed_deaths);
  append_server_frame(
      builder,
      wire::CreateSnapshot(builder, message.tick, message.blocks, message.lag, message.echo,
                           message.views_serial, vector_or_absent(builder, message.dropped),
                           message.input_tick, message.input_lead, message.durable_tick,
                           message.paused, message.least_lag, lags, streams, tiers,
                           message.tightest_input, message.tightest_lead, deaths),
      bytes);
}

Frame encode(const Pong& message) {
  Frame frame;
  append(message, frame);
  return frame;
}

Frame encode(const Snapshot& message) {
  Frame frame;
  append(message, frame);
  return frame;
}

ClientMessage decode_client_message(Bytes payload) {
  const auto& frame = verify<wire::ClientFrame>(payload);
  if (const auto* hello = frame.message_as_Hello()) {
    return Hello{hello->min_version(),
                 hello->max_version(),
                 get_text(hello->client()),
                 hello->capabilities(),
                 get_views(hello->views()),
                 get_text(hello->token(), max_token_bytes),
                 get_text(hello->world()),
                 get_request(hello->match()),
                 get_text(hello->ticket(), max_key_bytes)};
  }
  if (const auto* ping = frame.message_as_Ping()) {
    return Ping{ping->token(), ping->received()};
  }
  if (const auto* ack = frame.message_as_Ack()) {
    return Ack{ack->tick()};
  }
  if (const auto* views = frame.message_as_SetViews()) {
    return SetViews{views->serial(), get_views(views->views())};
  }
  if (const auto* table = frame.message_as_Resync()) {
    check_limit(size_of(table->streams()), max_resync_streams, "streams");
    Resync resync;
    copy_out(table->streams(), resync.streams);
    return resync;
  }
  if (const auto* fetch = frame.message_as_FetchAsset()) {
    return get_fetch(*fetch);
  }
  return get_play_message(frame, payload.size());
}

ServerMessage decode_server_message(Bytes payload) {
  if (is_compact_block(payload)) {
    return open_compact_block(payload);
  }
  const auto& frame = verify<wire::ServerFrame>(payload);
  if (const auto* block = frame.message_as_Block()) {
    return open_block(*block);
  }
  if (const auto* block = frame.message_as_PackedBlock()) {
    return open_block(*block);
  }
  if (const auto* table = frame.message_as_Snapshot()) {
    Snapshot snapshot{
        table->tick(),       table->blocks(),       std::min(table->lag(), table->tick()),
        table->echo(),       table->views_serial(), {},
        table->input_tick(), table->input_lead(),   table->durable_tick()};
    copy_out(table->dropped(), snapshot.dropped);
    check_limit(size_of(table->missed_deaths()), max_missed_deaths, "missed deaths");
    copy_out(table->missed_deaths(), snapshot.missed_deaths);
    get_timing(*table, snapshot);
    return snapshot;
  }
  if (const auto* pong = frame.message_as_Pong()) {
    return Pong{pong->token(), pong->clock()};
  }
  if (const auto* goodbye = frame.message_as_Goodbye()) {
    return Goodbye{static_cast<Reason>(goodbye->reason()), get_text(goodbye->detail()),
                   get_destination(goodbye->destination())};
  }
  if (const auto* welcome = frame.message_as_Welcome()) {
    return Welcome{welcome->version(),
                   welcome->epoch(),
                   get_text(welcome->application()),
                   get_text(welcome->application_version()),
                   get_text(welcome->scene()),
                   welcome->tick_rate(),
                   welcome->ticks_per_snapshot(),
                   get_all(welcome->components(), max_components, "components", get_component),
                   welcome->capabilities(),
                   welcome->max_view(),
                   get_extent(welcome->extent()),
                   get_all(welcome->structs(), max_structs, "structs", get_struct),
                   welcome->durable(),
                   get_all(welcome->assets(), max_public_assets, "public assets", get_asset),
                   get_text(welcome->predictor()),
                   get_predictor_bytes(welcome->prediction())};
  }
  if (const auto* prediction = frame.message_as_Prediction()) {
    return get_prediction(*prediction);
  }
  if (const auto* waiting = frame.message_as_Waiting()) {
    return get_waiting(*waiting);
  }
  if (const auto* offer = frame.message_as_DatagramOffer()) {
    return get_offer(*offer);
  }
  if (const auto* piece = frame.message_as_AssetPiece()) {
    return get_piece(*piece);
  }
  return get_play_message(frame, payload.size());
}

}  // namespace orrery::protocol
