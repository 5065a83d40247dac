#include "live_view.hpp"

#include <cmath>

#include <fmt/core.h>

#include "map.hpp"
#include "terminal.hpp"

namespace orrery::viewer {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Bytes per second, over the last second or so.
class Bandwidth {
 public:
  explicit Bandwidth(std::uint64_t total) : total_(total) {}

  double update(std::uint64_t total) {
    const Clock::time_point now = Clock::now();
    if (now - since_ >= 1s) {
      rate_ =
          static_cast<double>(total - total_) / std::chrono::duration<double>(now - since_).count();
      total_ = total;
      since_ = now;
    }
    return rate_;
  }

 private:
  Clock::time_point since_ = Clock::now();
  std::uint64_t total_;
  double rate_ = 0;
};

std::string header(const client::Client& client, double bytes_per_second) {
  const client::Statistics& statistics = client.statistics();
  return fmt::format(
      " {} | tick {} | {} entities | {:.1f} kB/s | rtt {:.1f} ms{}", client.server().scene,
      client.replica().tick(), client.replica().size(), bytes_per_second / 1000,
      std::chrono::duration<double, std::milli>(statistics.round_trip).count(),
      statistics.desyncs != 0 ? fmt::format(" | {} desyncs", statistics.desyncs) : "");
}

std::string footer(const Camera& camera, GridSize grid) {
  // Adding 0 turns the -0 that rounding can give into 0.
  const auto tenths = [](double metres) { return (std::round(metres * 10) / 10) + 0.0; };
  return fmt::format(" arrows pan  +/- zoom  f fit  q quit | x {:.1f} z {:.1f} | {:.1f} m wide",
                     tenths(camera.x), tenths(camera.z), camera.metres_per_column * grid.columns);
}

void steer(Camera& camera, Key key, const client::Replica& replica, GridSize grid) {
  constexpr double pan_columns = 8;
  constexpr double pan_rows = pan_columns / Camera::row_height;
  constexpr double zoom_step = 1.4;
  // clang-format off
  switch (key) {
    case Key::left: camera.pan(-pan_columns, 0); break;
    case Key::right: camera.pan(pan_columns, 0); break;
    case Key::up: camera.pan(0, -pan_rows); break;
    case Key::down: camera.pan(0, pan_rows); break;
    case Key::zoom_in: camera.zoom(zoom_step); break;
    case Key::zoom_out: camera.zoom(1 / zoom_step); break;
    case Key::fit: camera = fit_everything(replica, grid); break;
    default: break;
  }
  // clang-format on
}

}  // namespace

void show_live(client::Client& client, const std::atomic<bool>& stop) {
  // The camera is fitted to the whole world, if that comes soon enough.
  const Clock::time_point deadline = Clock::now() + 3s;
  while (!stop && !client.in_step() && Clock::now() < deadline) {
    client.poll(100ms);
  }
  const Terminal terminal;
  Camera camera = first_view(client.replica(), terminal.map_size());
  Bandwidth bandwidth(client.statistics().bytes_received);
  Clock::time_point drawn_at;
  bool stale = true;
  while (!stop) {
    while (const auto key = terminal.next_key()) {
      if (key == Key::quit) {
        return;
      }
      steer(camera, *key, client.replica(), terminal.map_size());
      stale = true;
    }
    if (Clock::now() - drawn_at >= (stale ? 30ms : 500ms)) {
      const GridSize grid = terminal.map_size();
      terminal.show(header(client, bandwidth.update(client.statistics().bytes_received)),
                    draw_map(client.replica(), camera, grid), footer(camera, grid));
      drawn_at = Clock::now();
      stale = false;
    }
    stale = client.poll(15ms) || stale;
  }
}

}  // namespace orrery::viewer
