#include <algorithm>

#include <orrery/ecs/detail/safety.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

std::string name_holder(const Safety::Hold& hold) {
  return std::string(hold.kind) + " '" + std::string(hold.name) + "'";
}

std::string advice(const Safety::Hold& hold) {
  return hold.kind == "job" ? "complete the job first, or record a command"
                            : "reach the world through the system's parameters";
}

}  // namespace

void Safety::release(const void* owner) {
  std::erase_if(holds_, [owner](const Hold& hold) { return hold.owner == owner; });
}

void Safety::check_holds(std::span<const Access> accesses) const {
  const auto use = [](const Access& access) {
    return std::string(access.name) + (access.writes ? " was written" : " was read");
  };
  for (const Hold& hold : holds_) {
    if (const Access* own = find_conflict(accesses, hold.accesses)) {
      throw Error("a race: " + use(*own) + " while " + name_holder(hold) + " may " +
                  (own->writes ? "use" : "write") + " it: " + advice(hold));
    }
  }
  const auto written = std::ranges::find_if(accesses, &Access::writes);
  if (running_ && written != accesses.end()) {
    throw Error("a race: " + use(*written) + " directly while " + name_holder(holds_.front()) +
                " was running: record a command instead");
  }
}

void Safety::refuse_structure(const ComponentType* type) const {
  std::string change = "a structural change";
  if (type != nullptr) {
    change += " of " + std::string(type->name);
  }
  if (holds_.empty()) {
    throw Error(change +
                " was made while the world was being iterated: record it as a command instead");
  }
  const Hold& hold = holds_.front();
  const auto used = std::ranges::find_if(hold.accesses,
                                         [](const Access& access) { return !access.name.empty(); });
  throw Error(change + " was made under " + name_holder(hold) +
              (used != hold.accesses.end() ? ", which uses " + std::string(used->name) : "") +
              ": " + advice(hold));
}

}  // namespace orrery::detail
