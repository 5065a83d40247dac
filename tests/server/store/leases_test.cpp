// What no kill can be timed to show: writes that come twice, late, or after a lease has moved.
#include "store/leases.hpp"

#include <gtest/gtest.h>

namespace orrery::server {
namespace {

using namespace std::chrono_literals;

class Leases : public testing::Test {
 protected:
  Admission apply(const std::string& account, std::chrono::milliseconds patience) {
    return admit(*store_,
                 {.server = "server", .world = "w", .account = account, .keeps_accounts = true},
                 patience);
  }

  /// It takes the lease from whoever has it.
  Lease take(const std::string& account) {
    const Admission admission = apply(account, 0ms);
    return (admission.lease ? admission : apply(account, 0ms)).lease.value_or(Lease{});
  }

  static AccountWrite set(const Lease& lease, std::uint64_t batch, const std::string& value) {
    return {lease, batch, {{"Purse", value, value}}};
  }

  std::vector<Lease> write(std::uint64_t tick, const std::vector<AccountWrite>& writes) {
    return write_accounts(*store_, "server", tick, writes).lost;
  }

  std::string values() {
    std::string text;
    for (const SqlRow& row : store_->run("SELECT account, value FROM orrery_profiles ORDER BY 1")) {
      text += row.text(0) + "=" + row.text(1) + " ";
    }
    return text;
  }

  void SetUp() override { put_server(*store_, {"server"}, 1h); }

  std::unique_ptr<Database> store_ = open_store({}, 1s);
};

TEST_F(Leases, AHeldLeaseIsRecalledAndNotTakenBeforeItsTime) {
  const Lease first = take("ann");
  EXPECT_EQ(apply("ann", 1h).outcome, Admission::Outcome::wait);
  EXPECT_EQ(apply("ann", 1h).outcome, Admission::Outcome::wait);
  ASSERT_EQ(recalls_for(*store_, "server").size(), 1U);
  EXPECT_EQ(recalls_for(*store_, "server")[0].lease, first);
  write(1, {{.lease = first, .release = true}});
  EXPECT_GT(apply("ann", 1h).lease.value_or(Lease{}).fence, first.fence);
}

TEST_F(Leases, ABatchWithAMovedLeaseIsNotWrittenNorIsAnyThatFollowsFromIt) {
  const Lease ann = take("ann");
  const Lease bob = take("bob");
  const Lease cat = take("cat");
  const Lease dan = take("dan");
  take("ann");
  EXPECT_EQ(write(5, {set(ann, 4, "1"), set(bob, 4, "2"), set(cat, 5, "3")}),
            (std::vector{ann, bob}));
  EXPECT_EQ(write(6, {set(bob, 6, "4"), set(dan, 6, "5")}), (std::vector{bob, dan}));
  EXPECT_EQ(values(), "cat=3 ");
}

TEST_F(Leases, AWriteThatComesAgainOrLateChangesNothingAndCostsNoLease) {
  const Lease ann = take("ann");
  const Lease bob = take("bob");
  std::vector trade{set(ann, 5, "1"), set(bob, 5, "2")};
  trade[0].release = true;
  EXPECT_TRUE(write(5, trade).empty());
  EXPECT_TRUE(write(5, trade).empty());
  write(7, {set(bob, 7, "3")});
  write(1, {set(take("ann"), 1, "4")});
  EXPECT_EQ(write(5, trade), std::vector{ann});
  EXPECT_TRUE(write(8, {set(bob, 8, "5")}).empty());
  EXPECT_EQ(values(), "ann=4 bob=5 ");
}

TEST_F(Leases, ADepartureThatComesAgainAfterTheArrivalMakesNoSecondPlayer) {
  const std::vector<AccountWrite> departure{
      {.lease = take("ann"), .release = true, .departure = Traveller{"lobby", "w", "", 0, "pet"}}};
  write(5, departure);
  const Admission arrival = apply("ann", 1h);
  EXPECT_EQ(arrival.traveller.value_or(Traveller{}).parcel, "pet");
  write(1, {{.lease = arrival.lease.value_or(Lease{}), .arrived = true, .release = true}});
  write(5, departure);
  EXPECT_FALSE(apply("ann", 1h).traveller);
}

TEST_F(Leases, OfTwoCopiesOfAWorldOnlyTheLastToStartCanWrite) {
  const std::vector leases{take("ann")};
  reclaim_leases(*store_, "copy", 1, leases);
  EXPECT_EQ(write(2, {set(leases[0], 2, "1")}), leases);
  EXPECT_TRUE(write_accounts(*store_, "copy", 2, std::vector{set(leases[0], 2, "2")}).lost.empty());
  EXPECT_EQ(values(), "ann=2 ");
}

TEST_F(Leases, ALeaseOfAnotherStoreCountsForNothing) {
  const std::vector leases{take("ann")};
  store_ = open_store({}, 1s);
  take("ann");
  EXPECT_EQ(reclaim_leases(*store_, "server", 1, leases).lost, leases);
}

TEST_F(Leases, AGuestThatDoesNotTravelLeavesNoRow) {
  drop_lease(*store_, lease_guest(*store_, "server", "w"));
  EXPECT_TRUE(store_->run("SELECT 1 FROM orrery_leases").empty());
}

TEST_F(Leases, ARecoveredWorldLearnsHowFarItsWritesCame) {
  const std::vector leases{take("ann"), take("bob"), take("cat")};
  write(5, {set(leases[0], 5, "1"), set(leases[1], 5, "2")});
  take("ann");
  const Confirmation found = reclaim_leases(*store_, "restarted", 9, leases);
  EXPECT_EQ(found.tick, 5U);
  EXPECT_EQ(found.lost, std::vector{leases[0]});
}

}  // namespace
}  // namespace orrery::server
