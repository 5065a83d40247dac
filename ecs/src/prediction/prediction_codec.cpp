#include <algorithm>
#include <utility>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/detail/prediction_codec.hpp>

#include "storage/packed_scalar.hpp"

namespace orrery::detail {
namespace {

/// Ends a record, in the place of a component's number.
constexpr std::uint16_t end_of_record = 0xffff;
constexpr std::size_t max_unpacked_bytes = std::size_t{1} << 20;

class PredictionReader {
 public:
  explicit PredictionReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) {
      throw Error("the server's prediction data is cut short");
    }
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  template <class T>
  T read() {
    return load<T>(std::as_bytes(std::span(take(sizeof(T)))).data());
  }
  std::string text() { return std::string(take(read<std::uint16_t>())); }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

void append_short_text(std::string_view text, std::string& out) {
  ByteWriter(out).write(static_cast<std::uint16_t>(text.size()));
  out += text;
}

const std::byte* default_of(const ComponentType& type) {
  return static_cast<const std::byte*>(type.default_value);
}

// A bit for each field says whether it follows, or has its default.
void append_element(const PredictionCodec::Kind& kind, const std::byte* value, Record& record) {
  const std::size_t mask = record.size();
  record.append((kind.leaves.size() + 7) / 8, '\0');
  for (std::size_t index = 0; const Leaf& leaf : kind.leaves) {
    if (std::memcmp(value + leaf.offset, default_of(*kind.type) + leaf.offset, leaf.type->size) !=
        0) {
      char& bits = record[mask + (index / 8)];
      bits = static_cast<char>(static_cast<unsigned char>(bits) | (1U << (index % 8)));
      pack_scalar(*leaf.type, value + leaf.offset, record);
    }
    ++index;
  }
}

void read_element(const PredictionCodec::Kind& kind, PredictionReader& reader, std::byte* value) {
  std::memcpy(value, kind.type->default_value, kind.type->size);
  const std::string_view mask = reader.take((kind.leaves.size() + 7) / 8);
  for (std::size_t index = 0; const Leaf& leaf : kind.leaves) {
    if ((static_cast<unsigned char>(mask[index / 8]) >> (index % 8) & 1U) != 0) {
      std::ranges::copy(std::as_bytes(std::span(reader.take(leaf.type->size))),
                        value + leaf.offset);
      if (leaf.type->kind == FieldKind::boolean && value[leaf.offset] > std::byte{1}) {
        throw Error("the server sent a bool that is neither true nor false");
      }
    }
    ++index;
  }
}

}  // namespace

std::uint64_t layout_of(const ComponentType& type) {
  std::string layout;
  ByteWriter writer(layout);
  writer.write(std::string(type.name), type.buffer, type.enableable, type.singleton, type.shared);
  for (const Leaf& leaf : leaves_of(type)) {
    writer.write(leaf.path, leaf.type->kind, leaf.minimum, leaf.maximum);
    pack_scalar(*leaf.type, default_of(type) + leaf.offset, layout);
  }
  return hash_name(layout);
}

std::string PredictionOffer::encode() const {
  std::string bytes;
  ByteWriter writer(bytes);
  writer.write(prediction_format);
  append_short_text(name, bytes);
  writer.write(version, fingerprint, tick_rate, input_hold,
               static_cast<std::uint16_t>(structs.size()));
  for (const Struct& each : structs) {
    append_short_text(each.name, bytes);
    writer.write(each.layout, each.words);
  }
  writer.write(static_cast<std::uint16_t>(assets.size()));
  for (const Asset& asset : assets) {
    append_short_text(asset.name, bytes);
    append_short_text(asset.sha256, bytes);
  }
  return bytes;
}

PredictionOffer PredictionOffer::decode(std::string_view bytes) {
  PredictionReader reader(bytes);
  if (const auto format = reader.read<std::uint32_t>(); format != prediction_format) {
    throw Error(
        "the predictor and the server were built with different releases of Orrery, whose "
        "formats are " +
        std::to_string(prediction_format) + " and " + std::to_string(format));
  }
  PredictionOffer offer{reader.text(), reader.read<std::uint32_t>(), reader.read<std::uint64_t>(),
                        reader.read<std::uint32_t>(), reader.read<std::uint32_t>()};
  for (auto count = reader.read<std::uint16_t>(); count != 0; --count) {
    offer.structs.push_back(
        {reader.text(), reader.read<std::uint64_t>(), reader.read<std::uint32_t>()});
  }
  for (auto count = reader.read<std::uint16_t>(); count != 0; --count) {
    offer.assets.push_back({reader.text(), reader.text()});
  }
  if (offer.tick_rate == 0) {
    throw Error("the server's tick rate is 0");
  }
  return offer;
}

void append_record(Entity entity, std::string_view record, std::string& list) {
  ByteWriter(list).write(entity.id());
  append_short_text(record, list);
}

Records read_records(std::string_view list, std::size_t most) {
  Records records;
  for (PredictionReader reader(list); !reader.empty();) {
    const auto entity = reader.read<Entity>();
    if (entity.generation() == 0 || is_temporary(entity) ||
        entity.index() >= EntityTable::max_entities) {
      throw Error("the server sent an id that no entity can have");
    }
    records[entity] = reader.text();
    if (records.size() > most) {
      throw Error("the server sent more than " + std::to_string(most) +
                  " entities to predict with");
    }
  }
  return records;
}

const PredictionRules* PredictionCodec::rules_of(const Module& module) {
  const auto rules = module.contents().attached<PredictionRules>();
  return rules.empty() ? nullptr : rules.front();
}

PredictionCodec::PredictionCodec(const Module& module) : rules_(rules_of(module)) {
  if (rules_ == nullptr) {
    throw Error("the module predicts nothing: call predict<rules>(module) in it");
  }
  std::map<std::string_view, PredictedComponent> by_name;
  for (const PredictedComponent* marked : module.contents().attached<PredictedComponent>()) {
    PredictedUse& use = by_name.emplace(marked->type->name, *marked).first->second.use;
    use = std::max(use, marked->use);
  }
  for (const auto& [name, marked] : by_name) {
    kinds_.push_back({marked.type, marked.use, leaves_of(*marked.type)});
    fingerprint_ =
        combine(combine(fingerprint_, layout_of(*marked.type)), static_cast<unsigned>(marked.use));
  }
  const auto systems = module.contents().attached<PredictedSystem>();
  for (const SystemDefinition& entry : module.contents().entries) {
    if (std::ranges::count(systems, entry.make, &PredictedSystem::make) != 0) {
      // A sum, because a server may install modules in another order than a predictor does.
      fingerprint_ += combine(hash_name(entry.name), entry.period);
    }
  }
}

void PredictionCodec::append(const Kind& kind, bool enabled, Elements elements,
                             Record& record) const {
  ByteWriter writer(record);
  writer.write(static_cast<std::uint16_t>(&kind - kinds_.data()));
  if (kind.type->enableable) {
    writer.write(enabled);
  }
  if (kind.type->buffer) {
    writer.write(static_cast<std::uint32_t>(elements.count));
  }
  for (std::size_t index = 0; index < elements.count; ++index) {
    append_element(kind, elements.bytes + (index * kind.type->size), record);
  }
}

Record PredictionCodec::pack(const Storage& storage, Entity entity, PredictedUse least) const {
  Record record;
  const Location where = storage.entities().locate(entity);
  for (const Kind& kind : kinds_) {
    const ComponentId id = storage.registry().find(*kind.type);
    if (kind.use >= least && where.has(id)) {
      append(kind, where.enabled(id),
             kind.type->buffer ? where.elements(id) : Elements{where.find(id), 1}, record);
    }
  }
  ByteWriter(record).write(end_of_record);
  return record;
}

Record PredictionCodec::pack(std::span<const Value> values) const {
  Record record;
  for (Value value : values) {
    append(*value.kind, value.enabled, {value.bytes.data(), value.count}, record);
  }
  ByteWriter(record).write(end_of_record);
  return record;
}

std::vector<PredictionCodec::Value> PredictionCodec::unpack(std::string_view record) const {
  std::vector<Value> values;
  PredictionReader reader(record);
  for (auto number = reader.read<std::uint16_t>(); number != end_of_record;
       number = reader.read<std::uint16_t>()) {
    if (number >= kinds_.size() || (!values.empty() && &kinds_[number] <= values.back().kind)) {
      throw Error("the server sent a component that is not predicted, or is out of order");
    }
    const Kind& kind = kinds_[number];
    const bool enabled = !kind.type->enableable || reader.read<std::uint8_t>() != 0;
    const std::size_t count = kind.type->buffer ? reader.read<std::uint32_t>() : 1;
    if (std::uint64_t{count} * kind.type->size > max_unpacked_bytes) {
      throw Error("the server sent a predicted buffer of more than 1 MiB");
    }
    // Even a tag has an address.
    Value& value = values.emplace_back(
        Value{&kind, enabled, count, std::vector<std::byte>((count * kind.type->size) + 1)});
    for (std::size_t index = 0; index < count; ++index) {
      read_element(kind, reader, &value.bytes[index * kind.type->size]);
    }
  }
  return values;
}

}  // namespace orrery::detail
