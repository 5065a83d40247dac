#include "runtime/admin_drawings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <utility>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <orrery/protocol/json.hpp>

#include "base/spelling.hpp"

namespace orrery::server {
namespace {

using detail::DebugDrawing;
using detail::DebugDrawings;
using detail::DebugLabel;
using detail::DebugShape;

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(list, ',')) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

Vec3 focus_in(std::string_view text) {
  constexpr float farthest = 1e9F;
  const std::vector<std::string> parts = split_at_commas(text);
  const auto coordinate = [&](std::size_t axis) {
    const std::string_view part = parts.size() == 3 ? std::string_view(parts[axis]) : "";
    double number = 0;
    const auto [end, error] = std::from_chars(part.begin(), part.end(), number);
    if (error != std::errc{} || end != part.end() || !(std::abs(number) <= farthest)) {
      throw Refusal(400, "near must be x,y,z, each a number of metres from -1e9 to 1e9");
    }
    return static_cast<float>(number);
  };
  return {coordinate(0), coordinate(1), coordinate(2)};
}

// A tree of JSON values would take ten times as long for this many numbers.
void write_place(std::string& out, std::string_view key, const Vec3& v) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("{}":[{},{},{}],)"), key, v.x, v.y, v.z);
}

void write_colour(std::string& out, Colour colour) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("colour":"#{:02x}{:02x}{:02x}")"),
                 colour.r, colour.g, colour.b);
}

void write_item(std::string& out, const DebugShape& shape) {
  switch (const Quat& turn = shape.rotation; shape.kind) {
    case DebugShape::Kind::line:
      out += R"("kind":"line",)";
      write_place(out, "from", shape.a);
      write_place(out, "to", shape.b);
      break;
    case DebugShape::Kind::box:
      out += R"("kind":"box",)";
      write_place(out, "centre", shape.a);
      write_place(out, "size", shape.b);
      fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("rotation":[{},{},{},{}],)"), turn.x,
                     turn.y, turn.z, turn.w);
      break;
    case DebugShape::Kind::sphere:
      out += R"("kind":"sphere",)";
      write_place(out, "centre", shape.a);
      fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("radius":{},)"), shape.b.x);
      break;
  }
  write_colour(out, shape.colour);
}

void write_item(std::string& out, const DebugLabel& label) {
  std::string text(label.text());
  if (const std::optional<double> number = label.number) {
    text += text.empty() ? "" : " ";
    text += *number == std::trunc(*number) ? fmt::format("{}", *number)
                                           : fmt::format("{:.6g}", *number);
  }
  out += R"("text":)" + protocol::json_string(text) + ',';
  write_place(out, "place", label.place);
  write_colour(out, label.colour);
}

template <class Item>
void write_items(std::string& out, std::string_view key, const std::vector<Item>& items) {
  out += fmt::format(R"(,"{}":[)", key);
  for (const Item& item : items) {
    out += &item == items.data() ? "{" : ",{";
    write_item(out, item);
    out += '}';
  }
  out += ']';
}

/// All that an answer needs, so that another thread can write it.
struct DrawingsAnswer {
  std::string operator()() const {
    std::vector<const DebugDrawing*> shown;
    shown.reserve(systems.size());
    for (const auto& [name, drawing] : systems) {
      const bool wanted = !chosen || std::ranges::find(*chosen, name) != chosen->end();
      shown.push_back(wanted ? drawing.get() : nullptr);
    }
    const std::vector<DebugDrawing::Selection> selections = DebugDrawing::select_nearest(shown);
    std::string out = fmt::format(R"({{"tick":{},"since":{},"systems":[)", tick, since);
    for (std::size_t index = 0; index < systems.size(); ++index) {
      const auto& [name, drawing] = systems[index];
      const auto& [shapes, labels] = selections[index];
      const std::uint64_t drawn = drawing ? drawing->drawn() : 0;
      out += fmt::format(R"({}{{"name":{},"drawn":{},"left_out":{})", index == 0 ? "" : ",",
                         protocol::json_string(name), drawn,
                         shown[index] != nullptr ? drawn - shapes.size() - labels.size() : 0);
      write_items(out, "shapes", shapes);
      write_items(out, "labels", labels);
      out += '}';
    }
    out += "]}";
    return out;
  }

  std::uint64_t tick;
  std::uint64_t since;
  std::vector<DebugDrawings::Current> systems;
  std::optional<std::vector<std::string>> chosen;
};

}  // namespace

DrawingsReport::DrawingsReport(Simulation& simulation)
    : simulation_(&simulation), drawings_(&simulation.world().extension<DebugDrawings>()) {}

void DrawingsReport::start(std::shared_ptr<AdminTask> task) {
  if (waiting_.size() == max_waiting) {
    throw Refusal(503, "too many requests are waiting");
  }
  const QueryParameters& parameters = task->request().parameters;
  std::optional<std::vector<std::string>> systems;
  if (const auto list = parameters.find("systems"); list != parameters.end()) {
    systems = split_at_commas(list->second);
    const std::vector<std::string_view> known = drawings_->systems();
    for (const std::string& name : *systems) {
      if (std::ranges::find(known, name) == known.end()) {
        throw Refusal(400, unknown_name("drawing system", name.substr(0, 100), known));
      }
    }
  }
  if (const auto near = parameters.find("near"); near != parameters.end()) {
    drawings_->watch(focus_in(near->second));
  } else if (!drawings_->watching()) {
    drawings_->watch({});
  }
  waiting_.push_back({std::move(task), std::move(systems)});
}

bool DrawingsReport::end_turn() {
  const World& world = simulation_->world();
  const unsigned tick_rate = world.settings().tick_rate;
  const bool due = std::exchange(due_, false);
  const bool ticked = std::exchange(last_tick_, world.time().tick) != world.time().tick;
  const std::optional<DebugDrawings::Watch>& watch = drawings_->watching();
  if (!watch) {
    return false;
  }
  if (waiting_.empty()) {
    if (ticked && ++ticks_unasked_ == watch_seconds * tick_rate) {
      drawings_->stop_watching();
    }
    return false;
  }
  // Snapshots may be many seconds apart.
  if (!due && ++turns_waited_ < tick_rate) {
    return false;
  }
  turns_waited_ = ticks_unasked_ = 0;
  const auto systems = drawings_->lend(simulation_->schedule().module());
  for (Waiting& each : std::exchange(waiting_, {})) {
    each.task->finish_later(
        DrawingsAnswer{world.time().tick, watch->since, systems, std::move(each.systems)});
  }
  return true;
}

void DrawingsReport::finish(const AdminReply& reply) {
  for (const Waiting& each : std::exchange(waiting_, {})) {
    each.task->finish(reply);
  }
}

}  // namespace orrery::server
