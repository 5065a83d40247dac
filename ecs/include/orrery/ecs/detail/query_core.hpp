// The type-erased core of a query, a lookup, or a system's own rows. Terms first say what they
// take, and once it is sealed it knows which rows match and what is read and written.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/selection.hpp>

namespace orrery::detail {

class QueryCore {
 public:
  struct Use {
    ComponentId component;
    bool writes;
    /// It is only the component's switch.
    bool switch_only;
  };

  explicit QueryCore(Storage& storage) : storage_(&storage), safety_(&storage.safety()) {}

  // Before `seal`.
  template <FilterTerm Term>
  void narrow(Term term) {
    filter_.add(storage_->registry(), term);
  }
  ComponentId take(const ComponentType& type, bool writes);
  ComponentId take_optional(const ComponentType& type, bool writes);
  ComponentId take_switch(const ComponentType& type, bool writes);
  /// Throws Error if the terms are at odds. Its message reads on from a subject.
  void seal();

  /// A copy that matches only the entities with this shared value.
  [[nodiscard]] QueryCore where(const ComponentType& type, const void* value) const;

  /// Makes it part of a system, whose change filter, and unless it is 0 whose version, it then
  /// uses.
  void join_system(Safety& safety, std::uint64_t written_since, std::uint64_t version);

  /// One walk over the rows. It returns the version to mark written rows with.
  std::uint64_t begin_pass();
  void end_pass(std::uint64_t version);
  void mark_written(const Rows& rows, std::uint64_t version) const {
    for (const Use& use : uses_) {
      if (use.writes) {
        rows.mark_written(use.component, version);
      }
    }
  }

  /// Appends pieces that may be worked on at the same time. They do not depend on the threads.
  void split(std::vector<Rows>& pieces);
  /// In the order of their ids.
  [[nodiscard]] std::vector<Entity> entities();

  [[nodiscard]] Storage& storage() const { return *storage_; }
  [[nodiscard]] Safety& safety() const { return *safety_; }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): it is sealed before it is used.
  [[nodiscard]] Selection& selection() { return *selection_; }
  [[nodiscard]] const Selection& selection() const { return *selection_; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  [[nodiscard]] std::span<const Use> uses() const { return uses_; }
  [[nodiscard]] std::span<const Access> accesses() const { return accesses_; }
  [[nodiscard]] bool writes() const { return writes_; }
  [[nodiscard]] std::uint64_t system_version() const { return system_version_; }

 private:
  Storage* storage_;
  Safety* safety_;
  Filter filter_;
  std::vector<Use> uses_;
  std::optional<Selection> selection_;
  std::vector<Access> accesses_;
  bool writes_ = false;
  bool whole_chunks_ = false;
  bool in_system_ = false;
  std::uint64_t written_since_ = 0;
  std::uint64_t system_version_ = 0;
};

}  // namespace orrery::detail
