#include <cmath>
#include <unordered_map>

#include <orrery/ecs/detail/aligned_bytes.hpp>
#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

// Which NaN an operation gives depends on the order of its operands, which is the compiler's
// choice.
template <class Float>
void pack_float(const std::byte* bytes, std::string& out) {
  auto value = load<Float>(bytes);
  if (std::isnan(value)) {
    value = std::numeric_limits<Float>::quiet_NaN();
  }
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

struct Registry::Entry {
  std::vector<Leaf> leaves;
  /// By packed value.
  std::unordered_map<std::string, AlignedBytes> shared_values;
};

Registry::Registry() : slots_(1) {}
Registry::~Registry() = default;

ComponentId Registry::add(const ComponentType& type) {
  const std::string name(type.name);
  if (sealed_) {
    throw Error("component " + name + " was not known when the world started: add " +
                "module.components<" + name + ">() to its module");
  }
  if (types_.size() == max_components) {
    throw Error("cannot register component " + name + ": the limit is " +
                std::to_string(max_components) + " component types");
  }
  for (const ComponentType* known : types_) {
    if (known->name == type.name) {
      throw Error("two different components are declared as " + name + ": rename one of them");
    }
  }
  entries_.push_back({leaves_of(type), {}});
  types_.push_back(&type);

  std::size_t first_unslotted = types_.size() - 1;
  if (slots_.size() < 4 * types_.size()) {
    slots_.assign(4 * slots_.size(), {});
    first_unslotted = 0;
  }
  for (std::size_t id = first_unslotted; id < types_.size(); ++id) {
    std::size_t probe = types_[id]->name_hash;
    while (slots_[probe % slots_.size()].type != nullptr) {
      ++probe;
    }
    slots_[probe % slots_.size()] = {types_[id], static_cast<ComponentId>(id)};
  }
  return static_cast<ComponentId>(types_.size() - 1);
}

std::span<const Leaf> Registry::leaves(ComponentId id) const { return entries_[id].leaves; }

void Registry::pack(ComponentId id, const std::byte* value, std::string& out) const {
  for (const Leaf& leaf : entries_[id].leaves) {
    const std::byte* bytes = value + leaf.offset;
    if (leaf.type->kind == FieldKind::float32) {
      pack_float<float>(bytes, out);
    } else if (leaf.type->kind == FieldKind::float64) {
      pack_float<double>(bytes, out);
    } else {
      out.append(reinterpret_cast<const char*>(bytes), leaf.type->size);
    }
  }
}

const std::byte* Registry::intern(ComponentId id, const std::byte* value) {
  scratch_.clear();
  pack(id, value, scratch_);
  AlignedBytes& stored = entries_[id].shared_values[scratch_];
  if (!stored) {
    const ComponentType& type = *types_[id];
    stored = allocate_aligned(type.size, type.alignment);
    std::memcpy(stored.get(), value, type.size);
  }
  return stored.get();
}

}  // namespace orrery::detail
