#include "live_view.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "selection.hpp"
#include "terminal.hpp"
#include "viewer_session.hpp"
#include "viewpoint.hpp"

namespace orrery::viewer {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Bytes per second, over the last second or so.
class Bandwidth {
 public:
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
  std::uint64_t total_ = 0;
  double rate_ = 0;
};

class LiveView {
 public:
  explicit LiveView(ViewerSession& session) : session_(&session) { settle_into_role(); }

  void run(const std::atomic<bool>& stop) {
    Clock::time_point drawn_at;
    bool stale = true;
    while (!stop) {
      while (const std::optional<Press> press = terminal_.next_press()) {
        if (press->key == Key::quit) {
          return;
        }
        obey(*press);
        stale = true;
      }
      if (Clock::now() - drawn_at >= (stale ? 30ms : 500ms)) {
        draw();
        drawn_at = Clock::now();
        stale = false;
      }
      stale = session_->poll(15ms) || stale;
      notice_arrival();
    }
  }

 private:
  [[nodiscard]] const client::Replica& replica() const { return session_->client().replica(); }

  // Picking goes by the last picture, which is what the user saw.
  void obey(Press press) {
    constexpr double pan_columns = 8;
    constexpr double pan_rows = pan_columns / Camera::row_height;
    constexpr double zoom_step = 1.4;
    const GridSize grid = picture_.grid;
    const std::vector<Mark>& marks = picture_.marks;
    // clang-format off
    switch (press.key) {
      case Key::left: viewpoint_.pan(-pan_columns, 0); break;
      case Key::right: viewpoint_.pan(pan_columns, 0); break;
      case Key::up: viewpoint_.pan(0, -pan_rows); break;
      case Key::down: viewpoint_.pan(0, pan_rows); break;
      case Key::zoom_in: viewpoint_.zoom(zoom_step); break;
      case Key::zoom_out: viewpoint_.zoom(1 / zoom_step); break;
      case Key::fit: viewpoint_.fit(); break;
      case Key::follow: viewpoint_.follow(selected_ != 0 ? selected_ : session_->client().entity()); break;
      case Key::click: click(press.cell); break;
      case Key::pick: select(nearest(marks, grid, {grid.columns / 2, grid.rows / 2})); break;
      case Key::next: select(neighbour(replica(), marks, selected_, true)); break;
      case Key::previous: select(neighbour(replica(), marks, selected_, false)); break;
      case Key::deselect: select(0); break;
      case Key::page_up: scroll_ -= grid.rows - 1; break;
      case Key::page_down: scroll_ += grid.rows - 1; break;
      case Key::play: change_role(); break;
      case Key::steer_left: session_->steer(-1, 0); break;
      case Key::steer_right: session_->steer(1, 0); break;
      case Key::steer_up: session_->steer(0, -1); break;
      case Key::steer_down: session_->steer(0, 1); break;
      case Key::halt: session_->steer(0, 0); break;
      default: break;
    }
    // clang-format on
  }

  void click(GridCell cell) {
    if (cell.column < picture_.grid.columns) {
      select(nearest(picture_.marks, picture_.grid, cell));
    }
  }

  void select(std::uint64_t id) {
    selected_ = id;
    scroll_ = 0;
    viewpoint_.reveal(replica(), id, terminal_.map_size(id != 0));
  }

  void change_role() {
    if (session_->change_role()) {
      bandwidth_ = {};
      viewpoint_.forget_request();
      viewpoint_.follow(0);
      settle_into_role();
    }
  }

  void notice_arrival() {
    if (identity() != settled_as_) {
      viewpoint_ = {};
      settle_into_role();
    }
  }

  /// Two worlds may give the player the same id.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> identity() const {
    return {session_->client().entity(), session_->client().moves()};
  }

  void settle_into_role() {
    settled_as_ = identity();
    select(session_->client().entity());
    if (session_->playing()) {
      // Close enough to see the player move.
      constexpr double widest = 0.5;
      viewpoint_.zoom(std::max(1.0, viewpoint_.camera().metres_per_column / widest));
      viewpoint_.follow(selected_);
    }
  }

  void draw() {
    const GridSize grid = terminal_.map_size(selected_ != 0);
    viewpoint_.update(session_->client(), grid);
    picture_ = {header(), grid, draw_map(replica(), viewpoint_.camera(), grid, selected_),
                panel(grid.rows), footer(grid)};
    terminal_.show(picture_);
  }

  std::vector<std::string> panel(int rows) {
    if (selected_ == 0) {
      return {};
    }
    std::vector<std::string> lines = describe(replica(), selected_);
    scroll_ =
        std::clamp(scroll_, 0, std::max(0, static_cast<int>(lines.size()) - std::max(rows, 1)));
    lines.erase(lines.begin(), lines.begin() + scroll_);
    if (rows > 0 && std::ssize(lines) > rows) {
      lines[static_cast<std::size_t>(rows) - 1] = "  (PgDn for more)";
    }
    return lines;
  }

  std::string header() {
    const client::Client& client = session_->client();
    const client::Statistics& statistics = client.statistics();
    const double rate = bandwidth_.update(statistics.bytes_received);
    const std::string news = session_->news();
    const std::string link = fmt::format(
        "{} entities | {:.1f} kB/s | rtt {:.1f} ms{}", replica().size(), rate / 1000,
        std::chrono::duration<double, std::milli>(statistics.round_trip).count(),
        statistics.desyncs != 0 ? fmt::format(" | {} desyncs", statistics.desyncs) : "");
    return fmt::format(" {} | tick {} | {}", client.server().scene, replica().tick(),
                       news.empty() ? link : news + " | " + link);
  }

  [[nodiscard]] std::string footer(GridSize grid) const {
    const Camera& camera = viewpoint_.camera();
    // Adding 0 turns the -0 that rounding can give into 0.
    const auto tenths = [](double metres) { return (std::round(metres * 10) / 10) + 0.0; };
    return fmt::format(" {}  q quit | x {:.1f} z {:.1f} | {:.0f} m wide", hints(), tenths(camera.x),
                       tenths(camera.z), camera.metres_per_column * grid.columns);
  }

  [[nodiscard]] const char* hints() const {
    if (session_->playing()) {
      return "wasd steer  space stop  c follow  p leave";
    }
    return selected_ != 0 ? "tab next  c follow  esc close  p play"
                          : "arrows pan  +/- zoom  f fit  enter select  p play";
  }

  ViewerSession* session_;
  Terminal terminal_;
  Viewpoint viewpoint_;
  Bandwidth bandwidth_;
  Picture picture_;
  std::uint64_t selected_ = 0;
  int scroll_ = 0;
  std::pair<std::uint64_t, std::uint64_t> settled_as_;
};

}  // namespace

void show_live(const client::Address& address, const client::Options& options,
               const client::TokenFile& token_file, bool play, const std::atomic<bool>& stop) {
  ViewerSession session(address, options, play, token_file);
  LiveView(session).run(stop);
  session.leave();
}

}  // namespace orrery::viewer
