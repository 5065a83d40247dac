// Replays what the fuzzers start from, and in corpus/ some of what they have come up with.
#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/ecs/random.hpp>

#include "target.hpp"

namespace orrery::fuzz {
namespace {

class Fuzz : public testing::TestWithParam<std::size_t> {
 protected:
  Target target = all_targets().at(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Targets, Fuzz, testing::Range<std::size_t>(0, 13), [](const auto& own) {
  return std::string(all_targets().at(own.param).name);
});

TEST_P(Fuzz, ItsSeedsAreAcceptedAndSomeDamageToThemIsRefused) {
  const Inputs seeds = target.seeds();
  for (const std::string& seed : seeds) {
    EXPECT_TRUE(target.accepts(seed)) << seed;
  }
  Random random(1);
  int refused = 0;
  for (std::size_t round = 0; round < 60; ++round) {
    std::string input = seeds.at(round % seeds.size());
    input[random.below(static_cast<std::uint32_t>(input.size()))] =
        static_cast<char>(random.bits());
    refused += target.accepts(input) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

// A file's name starts with its target's, and ends with what must become of it.
TEST(FuzzCorpus, EachInputIsAcceptedOrRefusedAsBefore) {
  int replayed = 0;
  for (const auto& file : std::filesystem::directory_iterator(ORRERY_TESTS_FOLDER "/fuzz/corpus")) {
    const std::string name = file.path().filename();
    const std::vector<Target> targets = all_targets();
    const auto target = std::ranges::find(targets, name.substr(0, name.find('.')), &Target::name);
    ASSERT_NE(target, targets.end()) << name;
    EXPECT_EQ(target->accepts(read_test_file(file.path())), name.ends_with(".accepted")) << name;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace orrery::fuzz
