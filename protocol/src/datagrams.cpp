#include <algorithm>

#include <orrery/protocol/datagrams.hpp>
#include <orrery/protocol/per_thread.hpp>

#include "limit.hpp"
#include "packing.hpp"

namespace orrery::protocol {
namespace {

// The bits of an input's flags, above which lies its `seen_fraction`.
constexpr std::uint64_t input_is_pinned = 1;
constexpr std::uint64_t input_repeats_values = 2;
constexpr unsigned input_flag_bits = 2;

/// It is valid until the next call.
Packer& datagram_packer() {
  auto& packer = per_thread<Packer>();
  packer.clear();
  return packer;
}

void add_bytes(Bytes more, std::vector<std::byte>& bytes) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

void put_repeated_input(const Input& input, const Input& previous, Packer& packer) {
  const bool repeats = input.values == previous.values;
  packer.varint(zigzag(static_cast<Word>(input.tick - previous.tick)));
  packer.varint(zigzag(static_cast<Word>(input.seen - previous.seen)));
  packer.varint((std::uint64_t{input.seen_fraction} << input_flag_bits) |
                (repeats ? input_repeats_values : 0) | (input.pinned ? input_is_pinned : 0));
  if (repeats) {
    return;
  }
  packer.varint(input.values.size());
  for (const Value& value : input.values) {
    packer.varint(value.type);
    packer.varint(value.words.size());
    for (const Word word : value.words) {
      packer.varint(zigzag(word));
    }
  }
}

/// Each of the things that it counts takes a byte at least, so a count cannot claim much memory.
std::size_t get_count(Unpacker& unpacker, std::size_t limit, std::string_view what) {
  const std::uint64_t count = unpacker.varint();
  check_limit(count, std::min(limit, unpacker.rest().size()), what);
  return count;
}

Input get_repeated_input(const Input& previous, Unpacker& unpacker) {
  Input input{.sequence = previous.sequence + 1};
  input.tick = previous.tick + static_cast<std::uint64_t>(unzigzag(unpacker.varint()));
  input.seen = previous.seen + static_cast<std::uint64_t>(unzigzag(unpacker.varint()));
  const std::uint64_t flags = unpacker.varint();
  input.seen_fraction = static_cast<std::uint8_t>(flags >> input_flag_bits);
  input.pinned = (flags & input_is_pinned) != 0;
  if ((flags & input_repeats_values) != 0) {
    input.values = previous.values;
    return input;
  }
  input.values.resize(get_count(unpacker, max_repeated_values, "values of an input"));
  for (Value& value : input.values) {
    const std::uint64_t type = unpacker.varint();
    check_limit(type, UINT16_MAX, "the type of a value");
    value.type = static_cast<std::uint16_t>(type);
    value.words.resize(get_count(unpacker, max_fields, "words of a value"));
    std::ranges::generate(value.words, [&] { return unzigzag(unpacker.varint()); });
  }
  return input;
}

Mover get_mover(Unpacker& unpacker) {
  Mover mover{unpacker.varint() & UINT32_MAX};
  mover.id |= unpacker.varint() << 32;
  const std::uint64_t mask = unpacker.varint();
  check_limit(mask, (1U << Mover::word_count) - 1, "the mask of a mover");
  for (std::size_t place = 0; place < Mover::word_count; ++place) {
    mover.words[place] = ((mask >> place) & 1U) != 0 ? unzigzag(unpacker.varint()) : 0;
  }
  return mover;
}

Unpacker unpacker_of_datagram(Bytes bytes) {
  check_limit(bytes.size(), max_datagram_bytes, "bytes of a datagram");
  Unpacker unpacker;
  unpacker.start(bytes);
  return unpacker;
}

}  // namespace

Mover::Fields Mover::fields_in(const Schema& schema) {
  const auto of = [&](std::string_view component, std::string_view field) {
    return find_field(schema, component, field);
  };
  return {of("Position", "x"), of("Position", "y"),    of("Position", "z"),
          of("Rotation", "x"), of("Rotation", "y"),    of("Rotation", "z"),
          of("Rotation", "w"), of("Parent", "entity"), of("Teleport", "tick")};
}

std::vector<std::byte> encode_datagram(const ClientDatagram& message) {
  const std::span<const Input> all = message.inputs;
  for (auto inputs = all.last(std::min(all.size(), max_repeated_inputs));;
       inputs = inputs.subspan(1)) {
    Packer& packer = datagram_packer();
    packer.varint(message.newest);
    packer.varint(message.received);
    packer.varint(inputs.empty() ? 0 : inputs.front().sequence);
    packer.varint(inputs.size());
    const Input none;
    for (const Input* previous = &none; const Input& input : inputs) {
      put_repeated_input(input, *previous, packer);
      previous = &input;
    }
    if (const Bytes bytes = packer.bytes(); bytes.size() <= max_datagram_bytes) {
      return {bytes.begin(), bytes.end()};
    }
  }
}

std::vector<std::byte> encode_datagram(const ServerDatagram& message) {
  Packer& packer = datagram_packer();
  for (const std::uint64_t number :
       {message.sequence, message.inputs_taken, message.tick, message.lag}) {
    packer.varint(number);
  }
  Bytes owned;
  if (message.state && message.state->owned.size() <= max_datagram_state_bytes) {
    owned = std::as_bytes(std::span(message.state->owned));
  }
  packer.varint(owned.size());
  if (message.state && !owned.empty()) {
    packer.varint(message.state->tick);
    packer.varint(message.state->input_tick);
  }
  std::vector<std::byte> bytes;
  bytes.reserve(max_datagram_bytes);
  add_bytes(packer.bytes(), bytes);
  add_bytes(owned, bytes);
  for (const Mover& mover : message.movers) {
    append(mover, bytes);
  }
  return bytes;
}

void append(const Mover& mover, std::vector<std::byte>& bytes) {
  Packer& packer = datagram_packer();
  packer.varint(mover.id & UINT32_MAX);
  packer.varint(mover.id >> 32);
  std::uint64_t mask = 0;
  for (std::size_t place = 0; place < Mover::word_count; ++place) {
    mask |= mover.words[place] != 0 ? std::uint64_t{1} << place : 0;
  }
  packer.varint(mask);
  for (const Word word : mover.words) {
    if (word != 0) {
      packer.varint(zigzag(word));
    }
  }
  add_bytes(packer.bytes(), bytes);
}

ClientDatagram decode_client_datagram(Bytes bytes) {
  Unpacker unpacker = unpacker_of_datagram(bytes);
  ClientDatagram message{unpacker.varint(), unpacker.varint()};
  const Input none{.sequence = unpacker.varint() - 1};
  message.inputs.resize(get_count(unpacker, max_repeated_inputs, "inputs in a datagram"));
  for (const Input* previous = &none; Input & input : message.inputs) {
    input = get_repeated_input(*previous, unpacker);
    previous = &input;
  }
  return message;
}

ServerDatagram decode_server_datagram(Bytes bytes) {
  Unpacker unpacker = unpacker_of_datagram(bytes);
  ServerDatagram message{unpacker.varint(), unpacker.varint(), unpacker.varint(),
                         unpacker.varint()};
  message.lag = std::min(message.lag, message.tick);
  if (const std::uint64_t size = unpacker.varint(); size != 0) {
    Prediction state{unpacker.varint(), unpacker.varint()};
    const Bytes rest = unpacker.rest();
    check_limit(size, std::min(rest.size(), max_datagram_state_bytes), "bytes of a state");
    state.owned.assign(reinterpret_cast<const char*>(rest.data()), size);
    message.state = std::move(state);
    unpacker.start(rest.subspan(size));
  }
  while (!unpacker.rest().empty()) {
    check_limit(message.movers.size() + 1, max_movers, "movers in a datagram");
    message.movers.push_back(get_mover(unpacker));
  }
  return message;
}

}  // namespace orrery::protocol
