// The index of external keys is a cache, which follows the world's changes.
#include <set>
#include <unordered_map>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/server/keys.hpp>

namespace orrery {
namespace detail {

class KeyIndex final : public Extension {
 public:
  explicit KeyIndex(World& world)
      : storage_(&world.storage()),
        component_(storage_->registry().id_of(component_type<ExternalKey>)),
        tracker_(*storage_,
                 make_filter<With<ExternalKey>, Including<Disabled>>(storage_->registry())) {}

  void refresh() {
    const auto changes = tracker_.advance();
    if (!changes) {
      entries_.clear();
      places_.clear();
      review_rows(tracker_.all_rows());
    } else {
      for (const Change& change : *changes) {
        if (change.component == component_ || change.component == no_component ||
            change.component == built_in::prefab) {
          review(change.entity);
        }
      }
      if (storage_->loop_version() > version_) {
        review_rows(tracker_.written_rows(component_));
      }
    }
    version_ = storage_->version();
  }

  [[nodiscard]] Entity find(std::string_view key) const {
    const auto found = entries_.lower_bound(std::pair(key, Entity{}));
    return found != entries_.end() && found->first == key ? found->second : Entity{};
  }

 private:
  struct ByKey {
    // NOLINTNEXTLINE(readability-identifier-naming): the standard library's name.
    using is_transparent = void;
    bool operator()(const auto& a, const auto& b) const {
      return std::pair<std::string_view, Entity>(a) < std::pair<std::string_view, Entity>(b);
    }
  };
  using Entries = std::set<std::pair<std::string, Entity>, ByKey>;

  void review_rows(std::span<const Rows> runs) {
    for (const Rows& rows : runs) {
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        review(rows.chunk->entities[row]);
      }
    }
  }

  void review(Entity entity) {
    const Location where = tracker_.selection().locate(entity);
    const auto* own = where.chunk != nullptr
                          ? reinterpret_cast<const ExternalKey*>(where.find(component_))
                          : nullptr;
    if (const auto known = places_.find(entity.id()); known != places_.end()) {
      if (own != nullptr && known->second->first == own->key.view()) {
        return;
      }
      entries_.erase(known->second);
      places_.erase(known);
    }
    if (own != nullptr) {
      places_[entity.id()] = entries_.emplace(own->key.view(), entity).first;
    }
  }

  Storage* storage_;
  ComponentId component_;
  ChangeTracker tracker_;
  std::uint64_t version_ = 0;
  Entries entries_;
  std::unordered_map<std::uint64_t, Entries::iterator> places_;
};

}  // namespace detail

Keys::Keys(World& world) : index_(&world.extension<detail::KeyIndex>()) {}

void Keys::refresh() const { index_->refresh(); }

Entity Keys::find(std::string_view key) const {
  if (live_) {
    refresh();
  }
  return index_->find(key);
}

}  // namespace orrery
