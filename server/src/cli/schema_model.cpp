#include "cli/schema_model.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <orrery/ecs/detail/event_log.hpp>
#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/detail/leaves.hpp>

#include "base/input_error.hpp"
#include "codec/word_codec.hpp"

namespace orrery::server {
namespace {

/// The keywords, built-in names and usual macros that a name in PascalCase could be.
constexpr std::string_view reserved_type_names =
    "DELETE DOMAIN EOF ERROR FALSE False IN INFINITY Infinity NAN NULL NaN None OUT Object Promise "
    "TRUE True";

ValueModel model_leaf(const detail::Leaf& leaf, const std::byte* bytes) {
  ValueModel value{.kind = leaf.type->kind,
                   .path = leaf.path,
                   .enumerators = leaf.type->enumerators,
                   .size = leaf.type->size};
  if (value.kind == FieldKind::text) {
    const std::string_view all(reinterpret_cast<const char*>(bytes), value.size);
    value.text = all.substr(0, all.find('\0'));
  } else {
    detail::visit_kind(value.kind, [&]<class T>(T /*zero*/) {
      if constexpr (std::is_floating_point_v<T>) {
        value.number = detail::load<T>(bytes);
      } else if constexpr (std::is_integral_v<T>) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number.
        value.whole = static_cast<std::int64_t>(detail::load<T>(bytes));
      }
    });
  }
  value.implied = value.whole == 0 && value.number == 0 && value.text.empty();
  return value;
}

/// Nests the values by their paths, as the clients do. A member's leaves come one after another.
void place_leaf(ValueModel& holder, std::string_view path, ValueModel leaf) {
  const bool indexed = path.starts_with('[');
  path.remove_prefix(path.starts_with('.') ? 1 : 0);
  const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
  holder.kind = indexed ? FieldKind::array : FieldKind::structure;
  if (holder.parts.empty() ||
      step != (indexed ? fmt::format("[{}]", holder.parts.size() - 1) : holder.parts.back().name)) {
    holder.parts.push_back({.name = std::string(indexed ? "" : step)});
  }
  ValueModel& part = holder.parts.back();
  if (step.size() < path.size()) {
    place_leaf(part, path.substr(step.size()), std::move(leaf));
  } else {
    leaf.name = part.name;
    part = std::move(leaf);
  }
}

ValueModel model_struct(const ComponentType& type) {
  ValueModel whole{.name = std::string(type.name)};
  const std::vector<detail::Leaf> leaves = detail::leaves_of(type);
  if (const std::size_t count = fields_of(leaves, false).size(); count > protocol::max_fields) {
    throw InputError(fmt::format("{} has {} fields on the wire, and a client takes at most {}",
                                 type.name, count, protocol::max_fields));
  }
  for (const detail::Leaf& leaf : leaves) {
    place_leaf(whole, leaf.path,
               model_leaf(leaf, static_cast<const std::byte*>(type.default_value) + leaf.offset));
  }
  return whole;
}

enum class Compare : std::uint8_t { shapes, defaults_too };

/// Two values have one signature if one type would do for both.
std::string signature_of(const ValueModel& value, Compare compare) {
  std::string signature = fmt::format("{}/{}(", static_cast<int>(value.kind), value.size);
  for (const ValueModel& part : value.parts) {
    signature += part.name + ':' + signature_of(part, compare);
  }
  for (const Enumerator& enumerator : value.enumerators) {
    signature += fmt::format("{}={},", enumerator.name, enumerator.value);
  }
  if (compare == Compare::defaults_too) {
    signature +=
        fmt::format("{},{},{}:{}", value.whole, value.number, value.text.size(), value.text);
  }
  return signature + ')';
}

ValueModel float_vector(std::string type, std::string_view members) {
  ValueModel vector{.type = std::move(type)};
  for (const char member : members) {
    vector.parts.push_back({.name = std::string(1, member),
                            .kind = FieldKind::float32,
                            .implied = member != 'w',
                            .size = sizeof(float),
                            .number = member == 'w' ? 1.0 : 0.0});
  }
  return vector;
}

/// Gives each nested struct and enum its type.
class NestedTypeNamer {
 public:
  NestedTypeNamer(std::vector<NestedType>& nested, NameSet& taken)
      : nested_(&nested), taken_(&taken) {}

  void name_members(ValueModel& owner) {
    for (ValueModel& member : owner.parts) {
      name(member, pascal_case(owner.type + '_' + member.name));
    }
  }

 private:
  void name(ValueModel& value, const std::string& wanted) {
    if (value.kind == FieldKind::array) {
      name(value.parts.front(), wanted);
      adopt(value, ValueModel(value));
    } else if (const ValueModel* vector = vector_like(value)) {
      adopt(value, *vector);
    } else if (value.kind == FieldKind::structure || value.is_enum()) {
      value.type = take_name(wanted, *taken_);
      name_members(value);
      const std::string& first =
          first_named_
              .try_emplace(
                  signature_of(value, value.is_enum() ? Compare::shapes : Compare::defaults_too),
                  value.type)
              .first->second;
      nested_->push_back({value, first == value.type ? "" : first});
    }
  }

  /// Gives a value the types of another of its shape, which has them already.
  void adopt(ValueModel& value, const ValueModel& model) const {
    if (signature_of(value, Compare::shapes) != signature_of(model, Compare::shapes)) {
      throw InputError("an array's elements are declared with different fields");
    }
    value.type = model.type;
    const bool array = value.kind == FieldKind::array;
    for (std::size_t index = 0; index < value.parts.size(); ++index) {
      adopt(value.parts[index], model.parts[array ? 0 : index]);
    }
    if (array) {
      value.implied = std::ranges::all_of(value.parts, &ValueModel::implied);
    } else if (value.kind == FieldKind::structure) {
      const auto declared = std::ranges::find(
          *nested_, value.type, [](const NestedType& nested) { return nested.value.type; });
      value.implied = signature_of(value, Compare::defaults_too) ==
                      signature_of(declared->value, Compare::defaults_too);
    }
  }

  /// Vectors are in so many fields that they get one type, with the name that the server has.
  const ValueModel* vector_like(const ValueModel& value) {
    for (auto& [vector, declared] : vectors_) {
      if (signature_of(value, Compare::shapes) == signature_of(vector, Compare::shapes)) {
        if (!std::exchange(declared, true)) {
          vector.type = take_name(vector.type, *taken_);
          nested_->push_back({vector});
        }
        return &vector;
      }
    }
    return nullptr;
  }

  std::vector<NestedType>* nested_;
  NameSet* taken_;
  /// By signature.
  std::map<std::string, std::string> first_named_;
  std::array<std::pair<ValueModel, bool>, 3> vectors_{{{float_vector("Vec2", "xy"), false},
                                                       {float_vector("Vec3", "xyz"), false},
                                                       {float_vector("Quat", "xyzw"), false}}};
};

std::vector<std::pair<TypeUse, const ComponentType*>> types_in_use(Simulation& simulation) {
  using Kind = detail::Intake::Kind;
  const std::map<Kind, TypeUse> public_uses{{Kind::join, TypeUse::join},
                                            {Kind::input, TypeUse::input},
                                            {Kind::command, TypeUse::command},
                                            {Kind::service_command, TypeUse::service_command}};
  std::vector<std::pair<TypeUse, const ComponentType*>> found;
  World& world = simulation.world();
  for (const ComponentType* type : world.storage().registry().types()) {
    if (type->replicated) {
      found.emplace_back(TypeUse::component, type);
    }
  }
  for (const detail::Intake* intake :
       simulation.schedule().module().contents().attached<detail::Intake>()) {
    if (const auto use = public_uses.find(intake->kind); use != public_uses.end()) {
      found.emplace_back(use->second, intake->type);
    }
  }
  for (const ComponentType* type : world.extension<detail::EventLog>().types()) {
    found.emplace_back(TypeUse::event, type);
  }
  std::ranges::sort(found, {},
                    [](const auto& each) { return std::tie(each.first, each.second->name); });
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::vector<GameType> merged_types(Simulation& simulation) {
  std::vector<GameType> types;
  for (const auto& [use, declared] : types_in_use(simulation)) {
    const bool component = use == TypeUse::component;
    GameType type{model_struct(*declared),
                  {use},
                  component && declared->buffer,
                  component && declared->singleton,
                  component && declared->enableable};
    const auto same = std::ranges::find_if(types, [&](const GameType& other) {
      return other.value.name == type.value.name && !other.buffer &&
             signature_of(other.value, Compare::defaults_too) ==
                 signature_of(type.value, Compare::defaults_too);
    });
    if (same == types.end()) {
      types.push_back(std::move(type));
    } else {
      same->uses.push_back(use);
    }
  }
  return types;
}

/// Of two types with one name, such as a component and a command, the later has its use appended.
void name_game_types(std::vector<GameType>& types, NameSet& taken) {
  constexpr std::array suffixes{"Component", "Join", "Input", "Command", "ServiceCommand", "Event"};
  for (GameType& type : types) {
    const std::string& name = type.value.name;
    if (pascal_case(name) == name && taken.insert(name).second) {
      type.value.type = name;
    }
  }
  for (GameType& type : types) {
    if (type.value.type.empty()) {
      std::string wanted = pascal_case(type.value.name);
      wanted += taken.contains(wanted) ? suffixes.at(static_cast<std::size_t>(type.uses[0])) : "";
      type.value.type = take_name(wanted, taken);
    }
  }
}

}  // namespace

bool ValueModel::is_float() const {
  return kind == FieldKind::float32 || kind == FieldKind::float64;
}

bool ValueModel::is_unsigned() const {
  return kind == FieldKind::uint8 || kind == FieldKind::uint16 || kind == FieldKind::uint32 ||
         kind == FieldKind::uint64 || kind == FieldKind::entity;
}

std::vector<std::string_view> ValueModel::names() const {
  std::vector<std::string_view> all;
  all.reserve(parts.size() + enumerators.size());
  for (const ValueModel& part : parts) {
    all.emplace_back(part.name);
  }
  for (const Enumerator& enumerator : enumerators) {
    all.push_back(enumerator.name);
  }
  return all;
}

std::size_t ValueModel::enumerator_for(std::int64_t value) const {
  return static_cast<std::size_t>(std::ranges::find(enumerators, value, &Enumerator::value) -
                                  enumerators.begin());
}

std::string ValueModel::decimal(std::int64_t value) const {
  return is_unsigned() ? std::to_string(static_cast<std::uint64_t>(value)) : std::to_string(value);
}

std::string ValueModel::float_digits() const {
  const std::string digits = kind == FieldKind::float32
                                 ? fmt::format("{}", static_cast<float>(number))
                                 : fmt::format("{}", number);
  if (digits.ends_with("nan")) {
    return "nan";
  }
  return digits.find_first_of(".ei") == std::string::npos ? digits + ".0" : digits;
}

std::string ValueModel::remark() const {
  if (kind == FieldKind::array) {
    return parts.front().remark();
  }
  if (kind == FieldKind::text) {
    return fmt::format("at most {} bytes", size);
  }
  return kind == FieldKind::entity ? "an entity's id" : "";
}

bool GameType::used_as(TypeUse use) const { return std::ranges::count(uses, use) != 0; }

std::string GameType::summary() const {
  constexpr std::array later_uses{"the join payload", "an input", "a player's command",
                                  "a service's command", "an event"};
  std::vector<std::string> phrases;
  for (const TypeUse use : uses) {
    if (use != TypeUse::component) {
      phrases.emplace_back(later_uses.at(static_cast<std::size_t>(use) - 1));
      continue;
    }
    const char* plain = value.parts.empty() ? "tag" : "component";
    phrases.push_back(fmt::format("{} {}{}{}", buffer ? "an element of a" : "a",
                                  singleton ? "singleton " : "", buffer ? "buffer" : plain,
                                  enableable ? " that can be switched off" : ""));
  }
  std::string sentence = fmt::format("{}.", fmt::join(phrases, ", and "));
  sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
  return sentence;
}

GameTypes model_types(Simulation& simulation) {
  GameTypes game{{}, merged_types(simulation), name_set(reserved_type_names)};
  name_game_types(game.types, game.identifiers);
  std::ranges::sort(game.types, {}, [](const GameType& type) { return type.value.type; });
  NestedTypeNamer namer(game.nested, game.identifiers);
  for (GameType& type : game.types) {
    namer.name_members(type.value);
  }
  for (const std::string& name : name_set(reserved_type_names)) {
    game.identifiers.erase(name);
  }
  return game;
}

}  // namespace orrery::server
