#include "play_tables.hpp"

namespace orrery::protocol {
namespace {

static_assert(static_cast<int>(Use::claims) == static_cast<int>(wire::Use::MAX));
static_assert(static_cast<int>(Outcome::duplicate) == static_cast<int>(wire::Outcome::MAX));

flatbuffers::Offset<wire::Value> put_value(Builder& builder, const Value& value) {
  check_limit(value.words.size(), max_fields, "words of a value");
  check_limit(value.data.size(), max_service_data, "bytes of data");
  const auto words = vector_or_absent(builder, value.words);
  const auto* data = reinterpret_cast<const std::uint8_t*>(value.data.data());
  return wire::CreateValue(builder, value.type, words,
                           value.data.empty() ? 0 : builder.CreateVector(data, value.data.size()));
}

auto put_answer(Builder& builder, const Answer& answer) {
  return wire::CreateAnswer(builder, answer.sequence, static_cast<wire::Outcome>(answer.outcome),
                            answer.tick, answer.entity,
                            answer.reason.empty() ? 0 : put_text(builder, answer.reason));
}

Answer get_answer(const wire::Answer& table) {
  return {table.sequence(),
          table.outcome() <= wire::Outcome::MAX ? static_cast<Outcome>(table.outcome())
                                                : Outcome::rejected,
          table.tick(), table.entity(), get_text(table.reason())};
}

/// Many offsets can point to one value, so the copies are limited to the size of their frame.
class ValueReader {
 public:
  explicit ValueReader(std::size_t frame_size) : room_(frame_size) {}

  Value operator()(const wire::Value& table) {
    check_limit(size_of(table.words()), max_fields, "words of a value");
    check_limit(size_of(table.data()), max_service_data, "bytes of data");
    const std::size_t size = (size_of(table.words()) * sizeof(Word)) + size_of(table.data());
    if (size > room_) {
      throw ProtocolError("the values of a frame overlap");
    }
    room_ -= size;
    Value value{table.type()};
    copy_out(table.words(), value.words);
    if (table.data() != nullptr) {
      const Bytes data = std::as_bytes(std::span(table.data()->data(), table.data()->size()));
      value.data.assign(data.begin(), data.end());
    }
    return value;
  }

 private:
  std::size_t room_;
};

}  // namespace

flatbuffers::Offset<wire::StructSchema> put_struct(Builder& builder, const StructSchema& schema) {
  const auto fields =
      put_all(builder, schema.fields, max_fields, "fields of " + schema.name, put_field);
  const auto defaults = vector_or_absent(builder, schema.defaults);
  return wire::CreateStructSchema(builder, put_name(builder, schema.name),
                                  static_cast<wire::Use>(schema.use), fields, defaults);
}

StructSchema get_struct(const wire::StructSchema& table) {
  StructSchema schema{get_text(table.name()), static_cast<Use>(table.use()),
                      get_all(table.fields(), max_fields, "fields", get_field)};
  if (size_of(table.defaults()) != schema.fields.size()) {
    throw ProtocolError("the struct " + schema.name + " must have a default for each field");
  }
  copy_out(table.defaults(), schema.defaults);
  return schema;
}

Frame encode(const Join& message) {
  Builder builder;
  check_limit(message.service.size(), max_service_name, "bytes in a service's name");
  check_limit(message.resume.size(), max_text_bytes, "bytes in a resume token");
  const auto payload = message.payload ? put_value(builder, *message.payload) : 0;
  const auto resume = put_text(builder, message.resume);
  return client_frame(
      builder, wire::CreateJoin(builder, payload, resume, put_text(builder, message.service)));
}

Frame encode(const Commands& message) {
  Builder builder;
  const auto values = put_all(builder, message.values, max_batch, "commands", put_value);
  return client_frame(builder, wire::CreateCommands(builder, message.first, values));
}

Frame encode(const Input& message) {
  Builder builder;
  const auto values = put_all(builder, message.values, max_structs, "inputs", put_value);
  return client_frame(
      builder, wire::CreateInput(builder, message.tick, message.seen, values, message.seen_fraction,
                                 message.pinned, message.sequence));
}

Frame encode(const Leave& /*message*/) {
  Builder builder;
  return client_frame(builder, wire::CreateLeave(builder));
}

Frame encode(const Admitted& message) {
  Builder builder;
  return server_frame(
      builder, wire::CreateAdmitted(builder, message.entity, put_name(builder, message.resume),
                                    message.last_command, message.grace_ms));
}

Frame encode(const Answers& message) {
  Builder builder;
  const auto answers = put_all(builder, message.answers, max_batch, "answers", put_answer);
  return server_frame(builder, wire::CreateAnswers(builder, answers));
}

Frame encode(const Event& message) {
  Builder builder;
  return server_frame(builder,
                      wire::CreateEvent(builder, message.tick, put_value(builder, message.value)));
}

ClientMessage get_play_message(const wire::ClientFrame& frame, std::size_t frame_size) {
  ValueReader values(frame_size);
  if (const auto* input = frame.message_as_Input()) {
    return Input{input->tick(),
                 input->seen(),
                 get_all(input->values(), max_structs, "inputs", values),
                 input->seen_fraction(),
                 input->pinned(),
                 input->sequence()};
  }
  if (const auto* commands = frame.message_as_Commands()) {
    return Commands{commands->first(), get_all(commands->values(), max_batch, "commands", values)};
  }
  if (const auto* join = frame.message_as_Join()) {
    return Join{join->payload() != nullptr ? std::optional(values(*join->payload())) : std::nullopt,
                get_text(join->resume()), get_text(join->service(), max_service_name)};
  }
  return frame.message_as_Leave() != nullptr ? ClientMessage(Leave{}) : Unknown{};
}

ServerMessage get_play_message(const wire::ServerFrame& frame, std::size_t frame_size) {
  if (const auto* event = frame.message_as_Event(); event != nullptr && event->value() != nullptr) {
    return Event{event->tick(), ValueReader(frame_size)(*event->value())};
  }
  if (const auto* answers = frame.message_as_Answers()) {
    return Answers{get_all(answers->answers(), max_batch, "answers", get_answer)};
  }
  if (const auto* admitted = frame.message_as_Admitted()) {
    return Admitted{admitted->entity(), get_text(admitted->resume()), admitted->last_command(),
                    admitted->grace_ms()};
  }
  return Unknown{};
}

}  // namespace orrery::protocol
