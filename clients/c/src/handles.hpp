// What the opaque types of the C interface hold.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <orrery/client.h>
#include <orrery/client/client.hpp>
#include <orrery/client/interpolation.hpp>
#include <orrery/client/predictor.hpp>

struct OrreryStruct : orrery::protocol::Struct {};

struct OrreryOptions {
  std::string name = "orrery-c";
  orrery::client::Options client;
  std::uint32_t notices = 0;
  bool interpolation = false;
  orrery::client::InterpolationSettings interpolation_settings;
};

struct OrreryClient {
  /// An OrreryNotice, with what it points to.
  struct Notice {
    OrreryNotice plain{};
    std::string reason{};
    OrreryStruct event{};
  };

  OrreryClient(const orrery::client::Address& address, const OrreryOptions& options);

  std::deque<Notice> notices;
  Notice taken;
  OrreryStruct unconfirmed_input;
  std::string prediction_problem;
  std::optional<orrery::client::Interpolation> interpolation;
  /// It is last, because it fills the others while it is being made.
  orrery::client::Client client;

 private:
  orrery::client::Options listening(const OrreryOptions& options);
};

namespace orrery::c {

std::vector<protocol::View> views_of(const OrreryView* views, std::size_t count);

/// Its text lasts until this thread's next call.
OrreryValue value_of(const protocol::Scalar& scalar);

}  // namespace orrery::c
