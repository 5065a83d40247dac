// Finds entities in the order of their indices, which stays put while rows move between pages.
#include <algorithm>
#include <optional>
#include <ranges>

#include <orrery/ecs/world.hpp>

#include "base/case_folding.hpp"
#include "codec/entity_label.hpp"
#include "codec/json_codec.hpp"
#include "runtime/admin_reports.hpp"

namespace orrery::server {
namespace {

using detail::Archetype;

constexpr std::size_t max_indices_visited = 32'768;
constexpr std::size_t max_archetypes_counted = 10'000;
constexpr std::size_t max_names = 32;
constexpr std::size_t max_sought_bytes = 256;
/// Folding text that is not ASCII takes far longer than looking at an entity does.
constexpr std::size_t max_bytes_folded = 32'768;

class Search {
 public:
  Search(const detail::Registry& registry, const QueryParameters& parameters)
      : registry_(&registry),
        with_(components_in(parameters, "with")),
        without_(components_in(parameters, "without")) {
    if (const auto found = parameters.find("archetype"); found != parameters.end()) {
      archetype_ = whole_number(found->second, "archetype");
    }
    if (const auto found = parameters.find("text"); found != parameters.end()) {
      text_ = found->second;
    }
    if (text_.size() > max_sought_bytes) {
      throw Refusal(400, "text may have at most " + std::to_string(max_sought_bytes) + " bytes");
    }
    text_ = fold_case(text_);
    if (const auto found = parameters.find("id"); found != parameters.end()) {
      entity_ = entity_named(found->second);
    }
  }

  [[nodiscard]] bool seeks_text() const { return !text_.empty(); }
  [[nodiscard]] const std::optional<Entity>& entity() const { return entity_; }
  /// It has done as much as one request may.
  [[nodiscard]] bool is_spent() const { return bytes_folded_ >= max_bytes_folded; }

  [[nodiscard]] bool admits(const Archetype& archetype) const {
    const auto has = [&](detail::ComponentId component) { return archetype.has(component); };
    return archetype_.value_or(archetype.index()) == archetype.index() &&
           std::ranges::all_of(with_, has) && std::ranges::none_of(without_, has);
  }

  /// Its first text that is not empty, and has what is sought. Buffers are not searched.
  std::string_view text_at(detail::Location where) {
    for (const auto& [component, leaf] : texts_of(*where.chunk->archetype)) {
      const auto* first = reinterpret_cast<const char*>(where.find(component) + leaf->offset);
      const std::string_view text(first, std::find(first, first + leaf->type->size, '\0'));
      if (seeks_text() ? has_sought_text(text) : !text.empty()) {
        return text;
      }
    }
    return {};
  }

 private:
  using Texts = std::vector<std::pair<detail::ComponentId, const detail::Leaf*>>;

  bool has_sought_text(std::string_view text) {
    bytes_folded_ += is_ascii(text) ? 0 : text.size();
    return fold_case(text).find(text_) != std::string::npos;
  }

  [[nodiscard]] std::vector<detail::ComponentId> components_in(const QueryParameters& parameters,
                                                               const std::string& key) const {
    std::vector<detail::ComponentId> components;
    const auto found = parameters.find(key);
    for (const auto name :
         std::views::split(found != parameters.end() ? std::string_view(found->second) : "", ',')) {
      if (components.size() == max_names) {
        throw Refusal(400, key + " may name at most " + std::to_string(max_names) + " components");
      }
      components.push_back(component_named(*registry_, {name.begin(), name.end()}));
    }
    return components;
  }

  const Texts& texts_of(const Archetype& archetype) {
    const auto [entry, is_new] = texts_.try_emplace(archetype.index());
    for (const detail::Column& column :
         archetype.columns().first(is_new ? archetype.columns().size() : 0)) {
      for (const detail::Leaf& leaf : registry_->leaves(column.component)) {
        if (leaf.type->kind == FieldKind::text && !column.type->buffer) {
          entry->second.emplace_back(column.component, &leaf);
        }
      }
    }
    return entry->second;
  }

  const detail::Registry* registry_;
  std::vector<detail::ComponentId> with_;
  std::vector<detail::ComponentId> without_;
  std::optional<std::size_t> archetype_;
  std::optional<Entity> entity_;
  /// Folded.
  std::string text_;
  std::size_t bytes_folded_ = 0;
  /// By archetype.
  std::map<std::size_t, Texts> texts_;
};

Json describe_found(Entity entity, const Archetype& archetype, std::string_view text) {
  Json found{{"id", std::to_string(entity.id())}, {"components", Json::array()}};
  for (const detail::Column& column : archetype.columns()) {
    found["components"].push_back(column.type->name);
  }
  if (!text.empty()) {
    found["text"] = text;
  }
  return found;
}

std::size_t count_matches(const World& world, const Search& search) {
  std::size_t total = 0;
  for (const auto& archetype : world.storage().archetypes()) {
    total += search.admits(*archetype) ? archetype->size() : 0;
  }
  return total;
}

}  // namespace

Json search_entities(const World& world, const QueryParameters& parameters) {
  Search search(world.storage().registry(), parameters);
  const detail::EntityTable& table = world.storage().entities();
  const Page page(parameters);
  std::size_t index = page.from;
  std::size_t end = table.indices();
  Json result{{"entities", Json::array()}};
  if (const auto only = parameters.find("index"); only != parameters.end()) {
    index = whole_number(only->second, "index", 0, UINT32_MAX);
    end = std::min(end, index + 1);
  } else if (const std::optional<Entity>& sought = search.entity()) {
    index = sought->index();
    end = std::min(end, index + 1);
  } else if (!search.seeks_text() &&
             world.storage().archetypes().size() <= max_archetypes_counted) {
    result["total"] = count_matches(world, search);
    end = result["total"] == 0 ? 0 : end;
  }

  Json& entities = result["entities"];
  for (const std::size_t stop = std::min(end, index + max_indices_visited);
       index < stop && !search.is_spent(); ++index) {
    const Entity entity = table.at(static_cast<std::uint32_t>(index));
    const detail::Location where = table.locate(entity);
    if (where.chunk == nullptr || search.entity().value_or(entity) != entity ||
        !search.admits(*where.chunk->archetype)) {
      continue;
    }
    const std::string_view text = search.text_at(where);
    if (text.empty() && search.seeks_text()) {
      continue;
    }
    if (entities.size() == page.limit) {
      break;
    }
    entities.push_back(describe_found(entity, *where.chunk->archetype, text));
  }
  result["next"] = index < end ? Json(index) : Json();
  return result;
}

}  // namespace orrery::server
