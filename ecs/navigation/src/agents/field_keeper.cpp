#include "agents/field_keeper.hpp"

#include <numeric>

namespace orrery::navigation::detail {
namespace {

constexpr std::size_t least_group = 16;
/// A field is worth building if it costs no more than this for each of its agents.
constexpr std::size_t nodes_per_agent = 8192;
/// Of all the fields together. A grid's node is two bytes.
constexpr std::size_t max_field_nodes = std::size_t{32} << 20;
/// It does not follow the threads, so that no result does.
constexpr std::size_t max_builds = 4;
constexpr float least_seconds_between_builds = 0.25F;
constexpr float seconds_between_looks_at_jams = 3;

float reach_of(const Walker& walker) {
  return distance_on_plane(walker.way->place.point, walker.way->goal.point);
}

}  // namespace

FieldKeeper::Key FieldKeeper::key_of(const Walker& walker) {
  const Wayfinding& way = *walker.way;
  return {walker.ground->id, way.target, way.target ? 0 : way.goal.node};
}

const Ground* FieldKeeper::ground_of(const SharedField& field) const {
  const Ground* ground = step_->ground_for(field.radius);
  return ground != nullptr && ground->id == field.ground ? ground : nullptr;
}

void FieldKeeper::review() {
  std::vector<SharedField>& fields = step_->state->fields;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    SharedField& field = fields[index];
    Findings::FieldUse use;
    for (const Findings& findings : step_->findings) {
      const Findings::FieldUse& part = findings.fields[index];
      use = {use.agents + part.agents, std::min(use.index, part.index),
             part.index < use.index ? part.goal : use.goal};
    }
    const Ground* ground = ground_of(field);
    if (use.agents == 0 || ground == nullptr) {
      field = {};
      continue;
    }
    field.age += step_->dt;
    field.wanted = field.target ? use.goal : field.flow.goal;
    const bool target_left = field.wanted.node != field.flow.goal.node &&
                             distance(field.wanted.point, field.flow.goal.point) > 1;
    const bool changed = std::ranges::any_of(step_->changes, [&](const Rect& change) {
      return change.distance_squared(to_xz(field.flow.goal.point)) <
             squared((2.2F * field.reach) + 32);
    });
    field.outdated = field.outdated || target_left || changed;
  }
  while (!fields.empty() && !fields.back().in_use) {
    fields.pop_back();
  }
}

void FieldKeeper::assign(std::span<const Walker> waiting) {
  review();
  groups_.clear();
  for (const Walker& walker : waiting) {
    Group& group = groups_[key_of(walker)];
    group.first = group.agents++ == 0 ? &walker : group.first;
    group.reach = std::max(group.reach, reach_of(walker));
  }
  if (groups_.empty()) {
    return;
  }
  for (const Findings& findings : step_->findings) {
    for (const Walker& walker : findings.alone) {
      if (const auto found = groups_.find(key_of(walker)); found != groups_.end()) {
        ++found->second.agents;
      }
    }
  }
  for (auto& [key, group] : groups_) {
    group.field = field_for(group);
  }
  for (const Walker& walker : waiting) {
    walker.way->flow = groups_[key_of(walker)].field;
  }
}

std::uint8_t FieldKeeper::field_for(const Group& group) {
  std::vector<SharedField>& fields = step_->state->fields;
  const Walker& first = *group.first;
  auto field = std::ranges::find_if(
      fields, [&](const SharedField& own) { return own.serves(*first.way, *first.ground); });
  if (field == fields.end() && group.agents < least_group) {
    return Wayfinding::no_field;
  }
  std::size_t nodes = first.ground->field_size(first.way->goal, group.reach);
  const bool worth_it = group.agents >= least_group && nodes <= group.agents * nodes_per_agent;
  for (auto other = fields.begin(); other != fields.end(); ++other) {
    nodes += other != field && other->in_use ? other->size : 0;
  }
  if (worth_it && nodes <= max_field_nodes && field == fields.end()) {
    field = std::ranges::find(fields, false, &SharedField::in_use);
    if (field == fields.end() && fields.size() < NavigationState::max_fields) {
      field = fields.emplace(field);
    }
    if (field != fields.end()) {
      *field = {.in_use = true,
                .ground = first.ground->id,
                .radius = first.agent->radius,
                .target = first.way->target,
                .wanted = first.way->goal,
                .flow = {.goal = first.way->goal}};
    }
  }
  if (field == fields.end()) {
    return Wayfinding::no_field;
  }
  if (worth_it && nodes <= max_field_nodes && group.reach >= field->reach) {
    field->reach = group.reach;
    const std::size_t size = first.ground->field_size(first.way->goal, group.reach);
    field->outdated = field->outdated || size > field->size;
    field->size = size;
  }
  return static_cast<std::uint8_t>(field - fields.begin());
}

void FieldKeeper::choose_builds() {
  const bool jams = !step_->state->congestion.levels.empty();
  builds_.clear();
  for (SharedField& field : step_->state->fields) {
    const bool is_due = field.is_new ||
                        (field.outdated && field.age >= least_seconds_between_builds) ||
                        (jams && field.age >= seconds_between_looks_at_jams);
    if (field.in_use && (field.flow.growing() || is_due)) {
      builds_.push_back(&field);
    }
  }
  std::ranges::sort(builds_, {}, [](const SharedField* field) {
    return std::tuple(!field->flow.growing(), !field->is_new, !field->outdated, -field->age, field);
  });
  builds_.resize(std::min(builds_.size(), max_builds));
}

void FieldKeeper::build() {
  NavigationState& state = *step_->state;
  const std::uint64_t budget = step_->settings.search_budget;
  if (state.field_debt >= budget) {
    state.field_debt -= budget;
    return;
  }
  choose_builds();
  const std::uint64_t allowed = budget - std::exchange(state.field_debt, 0);
  const std::size_t share =
      std::max<std::size_t>(allowed / std::max<std::size_t>(builds_.size(), 1), 1);
  // Nobody waits for a field that is only taking in the jams.
  const bool urgent = std::ranges::any_of(state.fields, [](const SharedField& field) {
    return field.in_use && (field.is_new || field.outdated || field.urgent);
  });
  std::array<std::size_t, max_builds> spent{};
  for (const SharedField* field : builds_) {
    step_->grounds->work.fields += field->flow.growing() ? 0U : 1U;
  }
  step_->pool->parallel_for(builds_.size(), [&](std::size_t index, unsigned /*lane*/) {
    SharedField& field = *builds_[index];
    const Ground& ground = *ground_of(field);
    if (!field.flow.growing()) {
      field.flow.goal = field.wanted;
      field.urgent = std::exchange(field.outdated, false);
      field.age = 0;
      spent[index] =
          !ground.has(field.wanted) ? 0 : step_->grounds->with_memory([&](SearchMemory& memory) {
            return ground.start_field(field.flow, field.reach, memory);
          });
    }
    if (field.flow.growing()) {
      spent[index] +=
          ground.grow_field(field.flow, urgent ? share : (share + 1) / 2, state.congestion);
    }
    field.is_new = field.is_new && field.flow.growing();
    field.urgent = field.urgent && field.flow.growing();
  });
  const std::uint64_t total = std::accumulate(spent.begin(), spent.end(), std::uint64_t{0});
  state.field_debt = total - std::min(total, allowed);
  step_->grounds->work.nodes += total;
}

}  // namespace orrery::navigation::detail
