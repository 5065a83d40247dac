// How many joins, trades and matches one connection to a store manages in a second, beside bare
// commits of one row, which are what the disk allows: orrery-store-rates ADDRESS
//
// Give it an empty store. Several at once show what more servers get.
#include <algorithm>
#include <functional>
#include <iostream>

#include "base/clock.hpp"
#include "base/secret.hpp"
#include "store/leases.hpp"
#include "store/queues.hpp"

namespace {

using namespace orrery::server;
using namespace std::chrono_literals;

constexpr std::size_t accounts = 2000;
constexpr std::size_t match_players = 10;

void require(bool condition, const char* what) {
  if (!condition) {
    throw std::runtime_error(what);
  }
}

class StoreRates {
 public:
  explicit StoreRates(const std::string& address)
      : store_(open_store(StoreAddress::parse(address), 30s)) {}

  void run() {
    put_server(*store_, {.id = id_, .queues = {queue_.name}, .room = accounts}, 1h);
    const double bare = measure("bare commits", accounts, 1, [this](std::size_t /*index*/) {
      lock_name(*store_, id_ + random_hex(4));
    });
    const auto report = [&](const char* what, std::size_t each, const auto& work) {
      const double rate = measure(what, accounts / each, each, work);
      std::cout << "  " << rate / bare << " times the bare commits\n";
    };
    report("players queued and seated", match_players, [this](std::size_t index) { seat(index); });
    report("joins", 1, [this](std::size_t index) { join(index); });
    report("profiles written, in pairs", 2, [this](std::size_t index) { write(index, 2, false); });
    report("players saved and released, by tens", match_players,
           [this](std::size_t index) { write(index, match_players, true); });
  }

 private:
  double measure(const char* what, std::size_t count, std::size_t each,
                 const std::function<void(std::size_t)>& work) {
    const TimePoint started = Clock::now();
    for (std::size_t index = 0; index < count; ++index) {
      store_->transact([&] { work(index * each); });
    }
    const double rate = static_cast<double>(count * each) /
                        std::chrono::duration<double>(Clock::now() - started).count();
    std::cout << what << ": " << static_cast<long>(rate) << " a second\n";
    return rate;
  }

  [[nodiscard]] std::string account(std::size_t index) const { return id_ + std::to_string(index); }

  void seat(std::size_t first) {
    for (std::size_t index = first; index < first + match_players; ++index) {
      add_ticket(*store_, id_, queue_.name, account(index), {account(index)}, false);
    }
    make_matches(*store_, queue_);
    const std::string world =
        store_->run("SELECT world FROM orrery_tickets WHERE hash = $1", account(first))
            .at(0)
            .text(0);
    for (std::size_t index = first; index < first + match_players; ++index) {
      require(issue_ticket(*store_, account(index), world), "a player was not seated");
      worlds_.at(index) = world;
    }
    // As its server would, once they have come.
    store_->run("UPDATE orrery_worlds SET state = 'running', locked = 1 WHERE name = $1", world);
  }

  void join(std::size_t index) {
    const Applicant applicant{id_, worlds_.at(index), account(index), account(index), {}, true,
                              true};
    leases_.at(index) = admit(*store_, applicant, 1s).lease.value_or(Lease{});
    require(leases_.at(index).fence != 0, "a player was not let in");
  }

  void write(std::size_t first, std::size_t count, bool release) {
    std::vector<AccountWrite> writes;
    for (std::size_t index = first; index < first + count; ++index) {
      writes.push_back(
          {leases_.at(index), 1, {{"Career", R"({"wins": 1})", random_hex(100)}}, false, release});
    }
    require(write_accounts(*store_, release ? 2 : 1, writes).lost.empty(), "a lease was lost");
  }

  std::unique_ptr<Database> store_;
  std::string id_ = random_hex(8);
  QueueRule queue_{id_, "", match_players, match_players};
  std::vector<std::string> worlds_{accounts};
  std::vector<Lease> leases_{accounts};
};

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 2, "usage: orrery-store-rates ADDRESS");
  StoreRates(argv[1]).run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
