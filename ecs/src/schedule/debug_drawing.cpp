#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include <orrery/ecs/detail/debug_drawing.hpp>

namespace orrery::detail {
namespace {

/// Has the nearest `T::max_kept` that it was given, among at most twice as many.
template <class T>
class NearestItems {
 public:
  /// It takes no distance that is not finite.
  [[nodiscard]] bool takes(float distance) const {
    return distance < horizon_ && std::isfinite(distance);
  }

  void add(const T& item) {
    items_.push_back(item);
    if (items_.size() == 2 * T::max_kept) {
      const auto first_dropped = items_.begin() + T::max_kept;
      std::ranges::nth_element(items_, first_dropped, {}, &T::distance);
      horizon_ = first_dropped->distance;
      items_.erase(first_dropped, items_.end());
    }
  }

  void clear() {
    items_.clear();
    horizon_ = std::numeric_limits<float>::infinity();
  }

  [[nodiscard]] std::span<const T> items() const { return items_; }

 private:
  std::vector<T> items_;
  float horizon_ = std::numeric_limits<float>::infinity();
};

/// An item, and the list that it joins if it is among the nearest.
template <class T>
struct DrawnItem {
  static constexpr std::size_t max_kept = T::max_kept;

  float distance;
  const T* item;
  std::vector<T>* list;
};

template <class T>
void offer_items(const NearestItems<T>& items, std::vector<T>& list,
                 NearestItems<DrawnItem<T>>& nearest) {
  for (const T& item : items.items()) {
    if (nearest.takes(item.distance)) {
      nearest.add({item.distance, &item, &list});
    }
  }
}

template <class T>
void list_items(const NearestItems<DrawnItem<T>>& nearest) {
  std::vector<DrawnItem<T>> sorted(nearest.items().begin(), nearest.items().end());
  std::ranges::sort(sorted, {}, [](const DrawnItem<T>& each) {
    return std::pair(each.distance, each.item->serial);
  });
  for (const DrawnItem<T>& each : std::span(sorted).first(std::min(sorted.size(), T::max_kept))) {
    each.list->push_back(*each.item);
  }
}

/// It does not cut a character in two.
std::string_view cut_label(std::string_view text) {
  if (text.size() <= DebugLabel::max_bytes) {
    return text;
  }
  std::size_t size = DebugLabel::max_bytes;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) {
    --size;
  }
  return text.substr(0, size);
}

}  // namespace

struct alignas(64) DebugDrawing::Lane {
  std::atomic_flag claimed;
  std::uint64_t drawn = 0;
  NearestItems<DebugShape> shapes;
  NearestItems<DebugLabel> labels;
};

/// A lane, for one call. A job does not say which lane is its own, because refusing one that forgot
/// would cost a check while nobody watches. So a thread keeps to a lane until it finds it taken.
class DebugDrawing::Claim {
 public:
  explicit Claim(std::span<Lane> lanes) {
    thread_local std::size_t own = 0;
    while (own >= lanes.size() || lanes[own].claimed.test_and_set(std::memory_order_acquire)) {
      own = (own + 1) % lanes.size();
    }
    lane_ = &lanes[own];
    ++lane_->drawn;
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { lane_->claimed.clear(std::memory_order_release); }

  Lane* operator->() const { return lane_; }
  [[nodiscard]] std::uint32_t serial() const { return static_cast<std::uint32_t>(lane_->drawn); }

 private:
  Lane* lane_;
};

DebugDrawing::DebugDrawing(unsigned lanes) : lanes_(lanes) {}

DebugDrawing::~DebugDrawing() = default;

void DebugDrawing::restart(const Vec3& focus) {
  focus_ = focus;
  for (Lane& lane : lanes_) {
    lane.drawn = 0;
    lane.shapes.clear();
    lane.labels.clear();
  }
}

void DebugDrawing::line(const Vec3& from, const Vec3& to, Colour colour) {
  const float distance = length(((from + to) / 2) - focus_) - (length(to - from) / 2);
  if (const Claim lane(lanes_); lane->shapes.takes(distance)) {
    lane->shapes.add({distance, lane.serial(), DebugShape::Kind::line, colour, from, to});
  }
}

void DebugDrawing::box(const Vec3& centre, const Vec3& size, const Quat& rotation, Colour colour) {
  const float distance = length(centre - focus_) - (length(size) / 2);
  if (const Claim lane(lanes_); lane->shapes.takes(distance) &&
                                std::isfinite(rotation.x + rotation.y + rotation.z + rotation.w)) {
    lane->shapes.add(
        {distance, lane.serial(), DebugShape::Kind::box, colour, centre, size, rotation});
  }
}

void DebugDrawing::sphere(const Vec3& centre, float radius, Colour colour) {
  const float distance = length(centre - focus_) - std::abs(radius);
  if (const Claim lane(lanes_); lane->shapes.takes(distance)) {
    lane->shapes.add(
        {distance, lane.serial(), DebugShape::Kind::sphere, colour, centre, {.x = radius}});
  }
}

void DebugDrawing::label(const Vec3& place, std::string_view text, std::optional<double> number,
                         Colour colour) {
  const float distance = length(place - focus_);
  if (const Claim lane(lanes_); lane->labels.takes(distance)) {
    DebugLabel label{distance, lane.serial(), colour, place, number};
    label.size =
        static_cast<std::uint8_t>(cut_label(text).copy(label.bytes.data(), label.bytes.size()));
    lane->labels.add(label);
  }
}

std::uint64_t DebugDrawing::drawn() const {
  std::uint64_t sum = 0;
  for (const Lane& lane : lanes_) {
    sum += lane.drawn;
  }
  return sum;
}

std::vector<DebugDrawing::Selection> DebugDrawing::select_nearest(
    std::span<const DebugDrawing* const> drawings) {
  std::vector<Selection> selections(drawings.size());
  NearestItems<DrawnItem<DebugShape>> shapes;
  NearestItems<DrawnItem<DebugLabel>> labels;
  for (std::size_t index = 0; index < drawings.size(); ++index) {
    if (drawings[index] == nullptr) {
      continue;
    }
    for (const Lane& lane : drawings[index]->lanes_) {
      offer_items(lane.shapes, selections[index].shapes, shapes);
      offer_items(lane.labels, selections[index].labels, labels);
    }
  }
  list_items(shapes);
  list_items(labels);
  return selections;
}

}  // namespace orrery::detail
