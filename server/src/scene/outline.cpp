#include "scene/outline.hpp"

#include <algorithm>

#include "base/spelling.hpp"

namespace orrery::server {

Outline::Outline(const SceneFile& file, const Outline* outer, std::size_t& tables)
    : file_(&file), outer_(outer), tables_(&tables) {
  std::vector<std::string_view> order;
  for (const bool prefab : {true, false}) {
    const std::string_view title = prefab ? "prefabs" : "entities";
    if (const toml::node* section = document().root().get(title)) {
      for (const auto& [name, node] : in_file_order(document().table(*section, title))) {
        declare(*name, {&document().table(*node, prefab ? "a prefab" : "an entity"), prefab});
        order.push_back(name->str());
      }
    }
  }
  for (const SceneFile::Include& include : file.includes()) {
    declare(*include.name, {});
    order.push_back(include.name->str());
  }

  for (const std::string_view name : order) {
    Root& root = roots_.at(name);
    root.node = nodes_.size();
    nodes_.push_back({.name = name, .prefab = root.prefab});
    if (root.table != nullptr) {
      expanding_.assign(1, {this, root.table, name, root.node});
      expand(root.node, {this, root.table, name, root.node}, 0);
    }
  }
  for (std::size_t index = nodes_.size(); index-- != 0;) {
    if (const auto parent = nodes_[index].parent) {
      nodes_[*parent].size += nodes_[index].size;
    }
  }
}

void Outline::declare(const toml::key& name, Root root) {
  check_name(name);
  if (!roots_.emplace(name.str(), root).second) {
    document().fail(name.source(), "the name '" + std::string(name.str()) +
                                       "' is taken: prefabs, entities and sub-scenes share names");
  }
}

void Outline::check_name(const toml::key& name) const {
  if (name.empty() || name.str().find('/') != std::string_view::npos) {
    document().fail(name.source(), "a name cannot be empty or have a '/', which leads to a child");
  }
}

void Outline::expand(std::size_t node, const Layer& layer, std::size_t depth) {
  const Document& source = layer.scope->document();
  if (++*tables_ > max_tables) {
    source.fail(layer.table->source(),
                "a scene may write out at most " + std::to_string(max_tables) +
                    " entities, counting a prefab and its children each time it is a base");
  }
  if (depth == max_depth) {
    source.fail(layer.table->source(), "children and bases may nest at most " +
                                           std::to_string(max_depth) + " deep: use Parent");
  }
  if (const toml::node* base = layer.table->get("prefab")) {
    expand_base(node, layer, *base, depth);
  }
  nodes_[node].layers.push_back(layer);
  const toml::node* children = layer.table->get("children");
  if (children == nullptr) {
    return;
  }
  for (const auto& [name, table] : in_file_order(source.table(*children, "children"))) {
    layer.scope->check_name(*name);
    const auto [entry, fresh] = nodes_[node].children.emplace(name->str(), nodes_.size());
    const std::size_t child = entry->second;
    if (fresh) {
      nodes_.push_back({.name = name->str(), .prefab = nodes_[node].prefab, .parent = node});
    }
    expand(child, {layer.scope, &source.table(*table, "a child"), layer.own_name, layer.self},
           depth + 1);
  }
}

void Outline::expand_base(std::size_t node, const Layer& layer, const toml::node& base,
                          std::size_t depth) {
  const Document& source = layer.scope->document();
  const auto [scope, root] = layer.scope->find_root(source.text(base, "prefab"), base, true);
  const Layer beneath{scope, root->second.table, root->first, node};
  if (auto again = std::ranges::find(expanding_, beneath.table, &Layer::table);
      again != expanding_.end()) {
    std::string cycle;
    for (; again != expanding_.end(); ++again) {
      cycle.append("'").append(again->own_name).append("' uses ");
    }
    source.fail(base.source(),
                "the prefabs have a cycle: " + cycle + "'" + std::string(root->first) + "'");
  }
  expanding_.push_back(beneath);
  expand(node, beneath, depth + 1);
  expanding_.pop_back();
}

Outline::Found Outline::find_root(std::string_view name, const toml::node& value,
                                  bool prefab) const {
  const auto fits = [prefab](const Root& root) { return root.prefab || !prefab; };
  for (const Outline* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const auto found = scope->roots_.find(name);
        found != scope->roots_.end() && fits(found->second)) {
      return {scope, &*found};
    }
  }
  std::vector<std::string_view> known;
  for (const Outline* scope = this; scope != nullptr; scope = scope->outer_) {
    for (const auto& [other, root] : scope->roots_) {
      if (fits(root)) {
        known.push_back(other);
      }
    }
  }
  document().fail(value.source(), unknown_name(prefab ? "prefab" : "entity", name, known));
}

Outline::Target Outline::find_prefab(const toml::node& value) const {
  const auto [scope, root] = find_root(document().text(value, "prefab"), value, true);
  return {scope, root->second.node};
}

Outline::Target Outline::find(const toml::node& value, std::string_view what,
                              const Layer* from) const {
  const Outline& written_in = from != nullptr ? *from->scope : *this;
  const std::string path = written_in.document().text(value, what);
  std::size_t end = path.find('/');
  const std::string_view first = std::string_view(path).substr(0, end);
  Target target{this, from != nullptr ? from->self : 0};
  if (from == nullptr || first != from->own_name) {
    const auto [scope, root] = written_in.find_root(first, value, false);
    target = {scope, root->second.node};
  }
  while (end != std::string::npos) {
    const std::size_t begin = end + 1;
    end = path.find('/', begin);
    const std::string_view name = std::string_view(path).substr(begin, end - begin);
    const auto& children = target.scope->nodes_[target.node].children;
    if (!children.contains(name)) {
      written_in.document().fail(
          value.source(), unknown_name("child", name, names_of(children, [](const auto& child) {
                                         return child.first;
                                       })));
    }
    target.node = children.at(name);
  }
  return target;
}

}  // namespace orrery::server
