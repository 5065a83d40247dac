// Copying and destroying linked groups. A group is an entity, those in its Linked buffer, those in
// theirs, and so on. It may list an entity twice, or one that is gone.
#include <cstring>

#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/lifecycle.hpp>

namespace orrery::detail {

// Leaves the members in `group_`, the original first.
std::size_t Storage::group_size(Entity original) {
  group_.clear();
  const auto admit = [this](Entity entity) {
    const Location where = entities_.locate(entity);
    if (where.chunk == nullptr || where.has(built_in::destroyed)) {
      return;
    }
    // The original needs no place written down, which spares a lone entity a cache miss.
    if (group_.empty()) {
      group_.push_back(entity);
    }
    if (entity == group_.front()) {
      return;
    }
    if (entity.index() >= group_places_.size()) {
      group_places_.resize(entities_.indices());
    }
    std::uint32_t& place = group_places_[entity.index()];
    if (place >= group_.size() || group_[place] != entity) {
      place = static_cast<std::uint32_t>(group_.size());
      group_.push_back(entity);
    }
  };
  admit(original);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (std::size_t next = 0; next < group_.size(); ++next) {
    const Elements linked = entities_.locate(group_[next]).elements(built_in::linked);
    for (std::size_t index = 0; index < linked.count; ++index) {
      admit(load<Entity>(linked.bytes + (index * sizeof(Linked))));
    }
  }
  return group_.size();
}

void Storage::destroy_group(Entity root) {
  if (group_size(root) == 0) {
    destroy_alone(root);
  }
  // Last first, so that children mostly go before their parents, and need not become roots.
  for (; !group_.empty(); group_.pop_back()) {
    destroy_alone(group_.back());
  }
}

Entity Storage::instantiate(Entity original) {
  safety_.check_structure(nullptr);
  if (group_size(original) == 0) {
    return {};
  }
  entities_.require_room(group_.size());
  begin_structural_change(nullptr);
  return copy_group();
}

// Returns the copy of the first member.
Entity Storage::copy_group() {
  group_copies_.clear();
  bool references = false;
  for (const Entity member : group_) {
    const Location source = entities_.locate(member);
    Archetype& archetype = graph_.for_instance(*source.chunk->archetype);
    const Location target = spawn(archetype);
    group_copies_.push_back(target.chunk->entities[target.row]);
    copy_row(source, target);
    unshare_buffers(target);
    references |= archetype.traits().references;
  }
  if (!references) {
    return group_copies_.front();
  }
  for (const Entity copy : group_copies_) {
    remap_references(copy);
  }
  for (const Entity copy : group_copies_) {
    if (parent_of(copy)) {
      list_child(copy);
    }
  }
  return group_copies_.front();
}

// An entity outside the group stands for itself.
Entity Storage::copy_in_group(Entity original) const {
  if (original == group_.front()) {
    return group_copies_.front();
  }
  const std::size_t place =
      original.index() < group_places_.size() ? group_places_[original.index()] : group_.size();
  return place < group_.size() && group_[place] == original ? group_copies_[place] : original;
}

void Storage::remap_references(Entity copy) {
  // A new shared value moves the entity, but the list of its columns stays valid.
  for (const Column& column : entities_.locate(copy).chunk->archetype->columns()) {
    const std::span<const std::size_t> offsets = registry_.references(column.component);
    if (offsets.empty() || column.type->per_chunk) {
      continue;
    }
    Elements elements = entities_.locate(copy).elements(column.component);
    if (column.type->shared) {
      copy_of({column.type, elements.bytes});
      elements.bytes = bytes_.data();
    }
    bool changed = false;
    for (std::size_t index = 0; index < elements.count; ++index) {
      for (const std::size_t offset : offsets) {
        std::byte* field = elements.bytes + (index * column.type->size) + offset;
        const Entity mapped = copy_in_group(load<Entity>(field));
        changed |= mapped != load<Entity>(field);
        std::memcpy(field, &mapped, sizeof mapped);
      }
    }
    if (changed && column.type->shared) {
      put(copy, {column.type, elements.bytes});
    }
  }
}

}  // namespace orrery::detail
