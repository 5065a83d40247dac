#include <algorithm>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/detail/pages.hpp>
#include <orrery/ecs/random.hpp>

namespace orrery::test {
namespace {

using detail::FlatTable;
using detail::huge_page;

TEST(FlatTable, KeepsItsValuesFromTheHeapToHugePages) {
  FlatTable<std::uint32_t> table;
  std::vector<std::uint32_t> model;
  Random random(5);
  while (model.size() * sizeof model[0] < 5 * huge_page) {
    const std::uint32_t value = random.below(1000);
    table.push_back(value);
    model.push_back(value);

    const std::size_t size = model.size() * (8 + random.below(8)) / 10;
    table.resize(size, value + 1);
    model.resize(size, value + 1);

    std::vector<std::uint32_t> more(size / 4);
    std::iota(more.begin(), more.end(), value);
    table.append(more);
    model.insert(model.end(), more.begin(), more.end());
    ASSERT_TRUE(std::ranges::equal(table, model)) << model.size() << " values";
  }
}

TEST(FlatTable, ACopyHasValuesOfItsOwn) {
  for (const std::size_t size : {std::size_t{3}, huge_page}) {
    FlatTable<char> original;
    original.resize(size, 'a');
    FlatTable<char> copy;
    copy.push_back('b');
    copy = original;
    original[0] = 'c';
    original = {};
    EXPECT_EQ(original.size(), 0U);
    EXPECT_TRUE(std::ranges::equal(copy, std::vector(size, 'a')));
  }
}

// Copying would write to every page.
TEST(FlatTable, ALargeOneGrowsWithoutTouchingItsPages) {
  const auto is_in_memory = [](char& first_of_page) {
    unsigned char state = 0;
    EXPECT_EQ(mincore(&first_of_page, 1, &state), 0);
    return (state & 1) != 0;
  };
  FlatTable<char> table;
  table.extend(4 * huge_page);
  table[huge_page] = 'a';
  ASSERT_EQ(table.size(), table.capacity());
  table.push_back('b');
  EXPECT_TRUE(is_in_memory(table[huge_page]));
  EXPECT_FALSE(is_in_memory(table[2 * huge_page]));
  EXPECT_EQ(table[huge_page], 'a');
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(table.data()) % huge_page, 0U);
}

}  // namespace
}  // namespace orrery::test
