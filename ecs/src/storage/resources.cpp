#include <algorithm>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

std::string subject_of(const ResourceType& type) {
  return type.is_cache() ? "a cache" : "resource '" + std::string(type.name) + "'";
}

template <class Action>
void attempt(const ResourceType& type, const char* verb, const Action& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(subject_of(type) + " cannot be " + verb + ": " + error.what());
  }
}

}  // namespace

Resources::Slot& Resources::declare(const ResourceType& type) {
  if (const auto found = std::ranges::find(slots_, &type, &Slot::type); found != slots_.end()) {
    return *found;
  }
  Slot slot{&type};
  if (!type.is_cache()) {
    if (sealed_) {
      throw Error(subject_of(type) +
                  " was not known when the world started: make it a parameter of a system or a "
                  "handler");
    }
    if (find(type.name) != nullptr) {
      throw Error("two different resources are named '" + std::string(type.name) +
                  "': rename one of them");
    }
    make(slot);
  }
  return slots_.emplace_back(std::move(slot));
}

void Resources::make(Slot& slot) {
  attempt(*slot.type, "made", [&] { slot.value = slot.type->make(*world_); });
}

void* Resources::get(const ResourceType& type) {
  Slot& slot = declare(type);
  if (!slot.value) {
    make(slot);
  }
  return slot.value.get();
}

const Resources::Slot& Resources::existing(const ResourceType& type) const {
  const auto found = std::ranges::find(slots_, &type, &Slot::type);
  if (found == slots_.end() || !found->value) {
    throw Error(subject_of(type) + " is not in this world: make it a parameter of a system");
  }
  return *found;
}

void Resources::build_caches() {
  // NOLINTNEXTLINE(modernize-loop-convert): building one may declare another.
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].value) {
      make(slots_[index]);
    }
  }
}

void Resources::forget_caches() {
  for (Slot& slot : slots_) {
    if (slot.type->is_cache()) {
      slot.value.reset();
    }
  }
}

const ResourceType* Resources::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      slots_, [&](const Slot& slot) { return !slot.type->is_cache() && slot.type->name == name; });
  return found != slots_.end() ? found->type : nullptr;
}

std::string Resources::save(const Slot& slot) {
  std::string bytes;
  ByteWriter out(bytes);
  attempt(*slot.type, "saved", [&] { slot.type->save(slot.value.get(), out); });
  return bytes;
}

void Resources::load(const ResourceType& type, std::string_view bytes, unsigned version) {
  void* value = get(type);
  attempt(type, "loaded", [&] {
    if (version > type.version) {
      throw Error("it was saved in version " + std::to_string(version) +
                  ", and this program reads up to " + std::to_string(type.version));
    }
    ByteReader in(bytes);
    type.load(value, in, version);
    if (in.remaining() != 0) {
      throw Error("it leaves " + std::to_string(in.remaining()) + " of the " +
                  std::to_string(bytes.size()) + " bytes of version " + std::to_string(version) +
                  " unread");
    }
  });
}

void Resources::reset() {
  for (Slot& slot : slots_) {
    slot.value.reset();
  }
  // NOLINTNEXTLINE(modernize-loop-convert): making one may declare another.
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].type->is_cache()) {
      get(*slots_[index].type);
    }
  }
}

}  // namespace orrery::detail
