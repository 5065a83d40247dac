#include "squad.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>

#include "connection.hpp"

namespace orrery::bots {

using client::Clock;

struct Squad::State {
  class Bot {
   public:
    explicit Bot(State& squad)
        : squad_(&squad),
          connection_(squad.io, client::Session("orrery-bots", options(), events(), squad.reader),
                      [this](const std::string& why) { on_end(why); }) {}

    client::Connection& connection() { return connection_; }

    /// A wait that is still going on counts too, or a server that has frozen would look healthy.
    void finish(Clock::time_point now) {
      record([&](Report& report) {
        if (!last_snapshot_at_) {
          report.starved += connection_.session().welcomed() ? 1U : 0U;
        } else if (!ended_ && now - *last_snapshot_at_ > longest_interval_) {
          report.snapshot_interval.add(now - *last_snapshot_at_);
        }
      });
    }

   private:
    /// Adds to the squad's report what has been counted since the last call, and then calls `more`.
    template <class More>
    void record(More more) {
      const client::Statistics& now = connection_.session().statistics();
      const std::scoped_lock lock(squad_->mutex);
      Report& report = squad_->totals;
      report.bytes += now.bytes_received - recorded_.bytes_received;
      report.snapshots += now.snapshots - recorded_.snapshots;
      report.desyncs += now.desyncs - recorded_.desyncs;
      recorded_ = now;
      more(report);
    }

    /// One with a view of its own waits for the welcome, which says where the world is.
    [[nodiscard]] client::Options options() const {
      client::Options options{.encoding = squad_->orders.encoding};
      options.views.resize(squad_->orders.view ? 0 : 1);
      return options;
    }

    void on_welcome() {
      record([](Report& report) { ++report.connected; });
      if (const std::optional<double> side = squad_->orders.view) {
        const protocol::Extent& world = connection_.session().server().extent;
        const auto somewhere = [&](double low, double high) {
          const double play = std::fmax(0, high - low - *side);
          const double offset = std::uniform_real_distribution(-0.5, 0.5)(squad_->random) * play;
          return std::midpoint(low, high) + offset;
        };
        connection_.set_views({{somewhere(world.min_x, world.max_x),
                                somewhere(world.min_z, world.max_z), *side, *side}});
      }
    }

    client::SessionEvents events() {
      return {.welcomed = [this] { on_welcome(); },
              .snapshot_applied = [this](Clock::time_point now) { on_snapshot(now); },
              .round_trip_measured =
                  [this](Clock::duration time) {
                    record([time](Report& report) { report.round_trip.add(time); });
                  }};
    }

    void on_snapshot(Clock::time_point now) {
      record([&](Report& report) {
        if (const auto previous = std::exchange(last_snapshot_at_, now)) {
          report.snapshot_interval.add(now - *previous);
          longest_interval_ = std::max(longest_interval_, now - *previous);
        }
      });
    }

    void on_end(const std::string& why) {
      ended_ = true;
      record([&](Report& report) {
        ++(connection_.session().welcomed() ? report.disconnects : report.failed);
        report.problem = why;
      });
    }

    State* squad_;
    client::Connection connection_;
    client::Statistics recorded_;
    std::optional<Clock::time_point> last_snapshot_at_;
    Clock::duration longest_interval_{};
    bool ended_ = false;
  };

  void stop() {
    io.stop();
    if (thread.joinable()) {
      thread.join();
    }
  }

  Orders orders;
  std::mt19937_64 random{std::random_device()()};
  std::shared_ptr<protocol::BlockReader> reader = std::make_shared<protocol::BlockReader>();
  asio::io_context io{1};
  std::deque<Bot> bots;
  /// Guards the totals, which the squad's thread writes and others read.
  std::mutex mutex;
  Report totals;
  std::thread thread;
};

Squad::Squad(const client::Address& address, std::size_t count, const Orders& orders)
    : state_(std::make_unique<State>()) {
  state_->orders = orders;
  const auto endpoints = client::resolve(address);
  for (std::size_t index = 0; index < count; ++index) {
    state_->bots.emplace_back(*state_).connection().open(address, endpoints);
  }
  state_->thread = std::thread([this] { state_->io.run(); });
}

Squad::~Squad() { state_->stop(); }

Report Squad::report() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->totals;
}

Report Squad::finish() {
  state_->stop();
  for (State::Bot& bot : state_->bots) {
    bot.finish(Clock::now());
  }
  Report result = report();
  result.failed = state_->bots.size() - result.connected;
  if (result.failed != 0 && result.problem.empty()) {
    result.problem = "the run ended before the server had welcomed them all";
  }
  return result;
}

}  // namespace orrery::bots
