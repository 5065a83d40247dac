// Reads saved values back, row by row.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/detail/saved_world.hpp>

namespace orrery::detail {

class SavedRows {
 public:
  struct Row {
    std::string_view bytes;
    std::size_t count;
    bool on;
  };

  SavedRows(const SavedWorld& world, const SavedValues& values)
      : values_(&values), width_(world.types[values.type].width()) {}

  Row next() {
    const std::size_t count = values_->lengths.empty() ? 1 : values_->lengths[row_];
    const Row row{{values_->bytes.data() + (value_ * width_), count * width_},
                  count,
                  values_->off.empty() || values_->off[row_] == 0};
    ++row_;
    if (values_->spans.empty() || ++rows_of_value_ == values_->spans[value_]) {
      value_ += count;
      rows_of_value_ = 0;
    }
    return row;
  }

 private:
  const SavedValues* values_;
  std::size_t width_;
  std::size_t row_ = 0;
  std::size_t value_ = 0;
  std::size_t rows_of_value_ = 0;
};

/// The reverse of Registry::pack, for any number of values. It leaves padding as it is.
inline void unpack(const Registry& registry, ComponentId component, std::string_view packed,
                   std::byte* values) {
  const std::size_t size = registry.types()[component]->size;
  for (const char* next = packed.data(); next != packed.data() + packed.size(); values += size) {
    for (const Leaf& leaf : registry.leaves(component)) {
      std::memcpy(values + leaf.offset, next, leaf.type->size);
      next += leaf.type->size;
    }
  }
}

}  // namespace orrery::detail
