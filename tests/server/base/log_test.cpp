#include "base/log.hpp"

#include <array>
#include <string>

#include <gmock/gmock.h>
#include <unistd.h>

namespace orrery::test {
namespace {

// If either the logging or the destructor waited for the pipe, this would never end.
TEST(Log, AStderrThatNobodyReadsBlocksNeitherLoggingNorStopping) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const int original = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  {
    server::Log log;
    for (int line = 0; line < 3000; ++line) {
      log.warn("a\nb" + std::string(500, '.'));
    }
  }
  dup2(original, STDERR_FILENO);
  std::string start(64, ' ');
  EXPECT_EQ(read(ends[0], start.data(), start.size()), 64);
  EXPECT_THAT(start, testing::HasSubstr(R"(Z warning a\x0ab...)"));
  for (const int descriptor : {ends[0], ends[1], original}) {
    close(descriptor);
  }
}

}  // namespace
}  // namespace orrery::test
