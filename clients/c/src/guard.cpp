#include "guard.hpp"

#include <array>
#include <cstdio>

#include <orrery/client.h>
#include <orrery/client/client.hpp>

namespace orrery::c {
namespace {

// An array, so that running out of memory can be reported too.
thread_local std::array<char, 2048> last_error{};

std::int32_t remember(std::int32_t code, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return code;
}

}  // namespace

std::int32_t report_exception() noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return remember(ORRERY_INVALID_ARGUMENT, error.what());
  } catch (const client::ConnectionError& error) {
    return remember(ORRERY_DISCONNECTED, error.what());
  } catch (const std::exception& error) {
    return remember(ORRERY_FAILED, error.what());
  } catch (...) {
    return remember(ORRERY_FAILED, "an unknown error");
  }
}

}  // namespace orrery::c

const char* orrery_error() noexcept { return orrery::c::last_error.data(); }
