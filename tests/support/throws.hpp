// Asserts that a statement throws, and that the message has a given part.
#pragma once

#include <exception>
#include <string>

#include <gmock/gmock.h>

namespace orrery::test {

template <class Exception = std::exception, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace orrery::test

#define EXPECT_THROWS(statement, part) \
  EXPECT_THAT(::orrery::test::message_of([&] { statement; }), ::testing::HasSubstr(part))
