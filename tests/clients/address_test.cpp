#include <gtest/gtest.h>

#include <orrery/client/address.hpp>

namespace orrery::test {
namespace {

using client::Address;

TEST(Address, HostAndPortAreRead) {
  EXPECT_EQ(Address::parse("localhost:7777").host, "localhost");
  EXPECT_EQ(Address::parse("[::1]:65535").host, "::1");
  EXPECT_EQ(Address::parse("[::1]:65535").to_string(), "[::1]:65535");
}

TEST(Address, AnythingElseIsRefused) {
  for (const char* text : {"", "host", ":1", "host:", "host:0", "host:65536", "host:-1", "host:1x",
                           "::1:5", "http://host:1"}) {
    EXPECT_THROW(Address::parse(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace orrery::test
