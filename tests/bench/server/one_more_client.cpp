// What the I/O thread spends on one more client of cells that are already watched, echoes included,
// beside a bare write of as many bytes. Both use real sockets on the loopback address.
#include <thread>

#include <asio/io_context.hpp>
#include <asio/write.hpp>
#include <fmt/format.h>

#include "network/connection.hpp"
#include "own_replicator.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using asio::ip::tcp;

class Crowd {
 public:
  Crowd(std::size_t clients, bool bare)
      : bare_(bare), swarm_(10'000, protocol::Encoding::packed, std::array{view_}) {
    tcp::acceptor acceptor(io_, {asio::ip::address_v4::loopback(), 0});
    for (std::size_t index = 0; index < clients; ++index) {
      Member& member = members_.emplace_back(Member{tcp::socket(unpolled_),
                                                    tcp::socket(unpolled_),
                                                    {},
                                                    client::Session("bench", {.views = {view_}})});
      member.far_end.connect(acceptor.local_endpoint());
      member.far_end.set_option(tcp::no_delay(true));
      if (bare) {
        acceptor.accept(member.near_end);
        member.near_end.set_option(tcp::no_delay(true));
        continue;
      }
      member.connection = std::make_shared<server::Connection>(acceptor.accept());
      member.connection->start(
          std::make_unique<server::Session>(swarm_.state(), server::Clock::now()));
    }
  }

  void serve() {
    // Echoes are asked for by the clock, so snapshots must come at their real rate.
    std::this_thread::sleep_until(last_served_at_ + std::chrono::milliseconds(50));
    last_served_at_ = server::Clock::now();
    const double before = swarm_.bytes;
    swarm_.advance();
    const std::vector<std::byte> filler(static_cast<std::size_t>(swarm_.bytes - before));

    const double started = thread_cpu_seconds();
    for (Member& member : members_) {
      if (bare_) {
        asio::write(member.near_end, asio::buffer(filler));
      } else {
        member.connection->flush();
      }
    }
    cpu_seconds += thread_cpu_seconds() - started;
    std::ranges::for_each(members_, [this](Member& member) { listen(member); });
    const double polled = thread_cpu_seconds();
    io_.poll();
    cpu_seconds += thread_cpu_seconds() - polled;
  }

  /// That of the swarm, plus the number of clients that are not up to date.
  std::uint64_t result() {
    const auto lags = [this](const Member& member) {
      return !bare_ && (!member.session.in_step() ||
                        member.session.replica().tick() != swarm_.state().feed.progress().tick);
    };
    return swarm_.result() + static_cast<std::uint64_t>(std::ranges::count_if(members_, lags));
  }

  double cpu_seconds = 0;

 private:
  struct Member {
    tcp::socket far_end;
    tcp::socket near_end;
    std::shared_ptr<server::Connection> connection;
    client::Session session;
  };

  void listen(Member& member) const {
    std::vector<std::byte> bytes(member.far_end.available());
    member.far_end.read_some(asio::buffer(bytes));
    if (!bare_) {
      member.session.receive(bytes, server::Clock::now());
      asio::write(member.far_end, asio::buffer(member.session.take_output()));
    }
  }

  bool bare_;
  protocol::View view_{8, 8, 32, 32};
  OwnReplicator swarm_;
  asio::io_context io_;
  asio::io_context unpolled_;
  std::deque<Member> members_;
  server::TimePoint last_served_at_;
};

}  // namespace

void one_more_client(Report& report) {
  const bool quick = report.quick();
  const std::size_t clients = quick ? 4 : 200;
  const auto serving = [&](const char* name, bool bare) {
    const auto crowd = std::make_shared<Crowd>(clients, bare);
    return Contender{.name = name,
                     .run = [crowd] { crowd->serve(); },
                     .result = [crowd] { return crowd->result(); },
                     .meter = [crowd] { return crowd->cpu_seconds; }};
  };
  report.measure(
      {fmt::format("replication: one more client, of {} with the same 32 m view", clients),
       "CPU us",
       1e6 / static_cast<double>(clients),
       5,
       quick ? 1 : 9,
       quick ? 1 : 10,
       {serving("a bare write", true), serving("Orrery", false)},
       {{"Orrery", costs_at_most, 2, "a bare write"}}});
}

}  // namespace orrery::bench
