// The floor for the structural workloads: two tables of plain arrays, one with the added component
// and one without, and each id's row. Ids have no generations, and nothing is checked.
#include <numeric>

#include "structure.hpp"

namespace orrery::bench {
namespace {

template <class T>
T take_row(std::vector<T>& array, std::size_t row) {
  const T taken = array[row];
  array[row] = array.back();
  array.pop_back();
  return taken;
}

class ArraysSide {
 public:
  std::vector<std::uint32_t> ids;

  void create(std::size_t count, Form form) {
    const auto position = position_of<PeerPosition>(0);
    const auto velocity = velocity_of<PeerVelocity>(1);
    number(count);
    if (form == Form::at_once) {
      bare_.ids = ids;
      bare_.positions.assign(count, position);
      bare_.velocities.assign(count, velocity);
      bare_.rotations.assign(count, {});
      return;
    }
    for (const std::uint32_t id : ids) {
      bare_.push(id, position, velocity, {});
    }
  }

  void populate(std::size_t count) {
    number(count);
    for (const std::uint32_t id : ids) {
      bare_.push(id, position_of<PeerPosition>(id), velocity_of<PeerVelocity>(id), {});
      bare_.serials.push_back({id});
    }
  }

  void clear() {
    bare_.ids.clear();
    bare_.positions.clear();
    bare_.velocities.clear();
    bare_.rotations.clear();
  }

  void destroy(std::span<const std::uint32_t> order, Form /*form*/) {
    for (const std::uint32_t id : order) {
      move(id, bare_, nullptr);
    }
  }

  void add(std::span<const std::uint32_t> order, Form /*form*/) {
    for (const std::uint32_t id : order) {
      move(id, bare_, &loaded_);
      loaded_.loads.push_back({load_grams});
    }
  }

  void remove(std::span<const std::uint32_t> order, Form /*form*/) {
    for (const std::uint32_t id : order) {
      take_row(loaded_.loads, rows_[id]);
      move(id, loaded_, &bare_);
    }
  }

  [[nodiscard]] std::uint64_t get(std::span<const std::uint32_t> order, Form /*form*/) const {
    std::uint64_t sum = 0;
    for (const std::uint32_t id : order) {
      sum += bench::digest(bare_.positions[rows_[id]]);
    }
    return sum;
  }

  [[nodiscard]] std::uint64_t digest() const {
    std::uint64_t sum = 0;
    for (const Table* table : {&bare_, &loaded_}) {
      for (std::size_t row = 0; row < table->ids.size(); ++row) {
        sum += bench::digest(table->positions[row], table->velocities[row], table->rotations[row],
                             table->serials.empty() ? nullptr : &table->serials[row],
                             table->loads.empty() ? nullptr : &table->loads[row]);
      }
    }
    return sum;
  }

 private:
  struct Table {
    std::vector<std::uint32_t> ids;
    std::vector<PeerPosition> positions;
    std::vector<PeerVelocity> velocities;
    std::vector<PeerRotation> rotations;
    std::vector<PeerSerial> serials;
    std::vector<PeerLoad> loads;

    void push(std::uint32_t id, PeerPosition position, PeerVelocity velocity,
              PeerRotation rotation) {
      ids.push_back(id);
      positions.push_back(position);
      velocities.push_back(velocity);
      rotations.push_back(rotation);
    }
  };

  void number(std::size_t count) {
    ids.resize(count);
    std::iota(ids.begin(), ids.end(), 0U);
    rows_ = ids;
  }

  void move(std::uint32_t id, Table& from, Table* to) {
    const std::uint32_t row = rows_[id];
    rows_[from.ids.back()] = row;
    take_row(from.ids, row);
    const PeerPosition position = take_row(from.positions, row);
    const PeerVelocity velocity = take_row(from.velocities, row);
    const PeerRotation rotation = take_row(from.rotations, row);
    const PeerSerial serial = take_row(from.serials, row);
    if (to != nullptr) {
      rows_[id] = static_cast<std::uint32_t>(to->ids.size());
      to->push(id, position, velocity, rotation);
      to->serials.push_back(serial);
    }
  }

  Table bare_;
  Table loaded_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace

Contender arrays_errand(Errand errand) { return run_errand<ArraysSide>("plain arrays", errand); }

}  // namespace orrery::bench
