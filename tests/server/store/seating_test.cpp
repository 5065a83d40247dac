#include "store/seating.hpp"

#include <algorithm>
#include <map>
#include <random>

#include <gtest/gtest.h>

namespace orrery::server {
namespace {

void add_party(std::vector<Waiter>& waiters, std::size_t size, const std::string& code = "") {
  const std::string party = size == 1 ? "" : "party " + std::to_string(waiters.size());
  for (std::size_t member = 0; member < size; ++member) {
    waiters.push_back({std::to_string(waiters.size()), party, size, code});
  }
}

using Names = std::vector<std::string>;

TEST(Seating, TheFullestMatchIsFilledFirstByThoseWhoHaveWaitedLongest) {
  std::vector<Waiter> waiters;
  for (int count = 0; count < 5; ++count) {
    add_party(waiters, 1);
  }
  const SeatingPlan plan = plan_seating({"q", "", 2, 4}, waiters, {{"a", "", 2}, {"b", "", 1}});
  ASSERT_EQ(plan.seatings.size(), 4U);
  EXPECT_EQ(plan.seatings[0].world, "b");
  EXPECT_EQ(plan.seatings[0].tickets, Names{"0"});
  EXPECT_EQ(plan.seatings[3].world, "");
  EXPECT_EQ(plan.seatings[3].tickets, (Names{"3", "4"}));
}

TEST(Seating, APartyThatFitsNowhereHoldsUpNobodyBehindIt) {
  std::vector<Waiter> waiters;
  for (const std::size_t size : {3U, 2U, 2U}) {
    add_party(waiters, size);
  }
  const SeatingPlan plan = plan_seating({"q", "", 4, 4}, waiters, {});
  ASSERT_EQ(plan.seatings.size(), 1U);
  EXPECT_EQ(plan.seatings[0].tickets, (Names{"3", "4", "5", "6"}));
}

/// Gives each ticket's match.
std::map<std::string, std::string> check_plan(const QueueRule& queue,
                                              const std::vector<Waiter>& waiters,
                                              std::size_t free_seats) {
  std::map<std::string, std::string> places;
  std::size_t added = 0;
  for (const Seating& seating : plan_seating(queue, waiters, {{"open", "", free_seats}}).seatings) {
    if (seating.world.empty()) {
      EXPECT_GE(seating.tickets.size(), queue.min_players);
      EXPECT_LE(seating.tickets.size(), queue.max_players);
    } else {
      added += seating.tickets.size();
    }
    for (const std::string& ticket : seating.tickets) {
      EXPECT_EQ(waiters.at(std::stoul(ticket)).code, seating.code);
      EXPECT_TRUE(places.emplace(ticket, seating.world.empty() ? seating.tickets[0] : seating.world)
                      .second);
    }
  }
  EXPECT_LE(added, free_seats);
  return places;
}

TEST(Seating, NoMatchIsOutsideItsSizesNoPartyIsSplitAndNoMatchOfLonersIsLeftUnmade) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    QueueRule queue{"q", "", 1 + (random() % 4)};
    queue.max_players = queue.min_players + (random() % 3);
    std::vector<Waiter> waiters;
    for (std::size_t count = 1 + (random() % 12); count != 0; --count) {
      const std::size_t size = 1 + (random() % queue.max_players);
      add_party(waiters, size, random() % 4 == 0 ? "CODE" : "");
    }
    const Waiter absent = waiters.back();
    waiters.pop_back();
    auto places = check_plan(queue, waiters, random() % 4);
    std::map<std::string, std::string> by_party{{absent.party, ""}};
    std::size_t loners = 0;
    for (const Waiter& waiter : waiters) {
      const std::string& place = places[waiter.ticket];
      if (!waiter.party.empty()) {
        EXPECT_EQ(by_party.emplace(waiter.party, place).first->second, place);
      } else if (place.empty() && waiter.code.empty()) {
        ++loners;
      }
    }
    EXPECT_LT(loners, queue.min_players);
  }
}

}  // namespace
}  // namespace orrery::server
