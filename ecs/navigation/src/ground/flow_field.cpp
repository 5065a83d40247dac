#include "ground/flow_field.hpp"

#include <orrery/ecs/error.hpp>
#include <orrery/navigation/ground.hpp>

namespace orrery::navigation::detail {
namespace {

void require_sound(bool sound) {
  if (!sound) {
    throw Error("the parts of a flow field do not fit together");
  }
}

// One at a time, a large field would take longer to save than to build.
template <class T>
void write_numbers(ByteWriter& out, const std::vector<T>& numbers) {
  out.write(std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)));
}

template <class T>
void read_numbers(ByteReader& in, std::vector<T>& numbers) {
  std::string bytes;
  in.read(bytes);
  require_sound(bytes.size() % sizeof(T) == 0);
  numbers.resize(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(numbers.data()));
}

}  // namespace

void FlowField::save(ByteWriter& out) const {
  out.write(goal, window, directions, growing());
  write_numbers(out, exits);
  if (growing()) {
    out.write(wave.bucket, wave.edge_cost, wave.buckets);
    write_numbers(out, wave.costs);
  }
}

void FlowField::load(ByteReader& in) {
  bool has_wave = false;
  in.read(goal, window, directions, has_wave);
  read_numbers(in, exits);
  for (const int number : {window.left, window.top, window.columns, window.rows}) {
    require_sound(number >= 0 && number <= NavGrid::max_side + 2);
  }
  require_sound(in_range(goal.point) && directions.size() == window.size());
  if (!has_wave) {
    return;
  }
  in.read(wave.bucket, wave.edge_cost, wave.buckets);
  read_numbers(in, wave.costs);
  require_sound(wave.costs.size() == window.size() && wave.buckets.size() == Wavefront::ring &&
                std::ranges::all_of(wave.costs, [](float cost) { return cost >= 0; }));
  const CellRect inside = CellRect{0, 0, window.columns, window.rows}.grown(-1);
  for (const std::vector<std::uint32_t>& bucket : wave.buckets) {
    wave.waiting += bucket.size();
    for (const std::uint32_t cell : bucket) {
      require_sound(inside.contains(static_cast<int>(cell & 0xffff), static_cast<int>(cell >> 16)));
    }
  }
}

}  // namespace orrery::navigation::detail
