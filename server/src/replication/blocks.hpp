// Encoded blocks on their way from the tick thread to the sockets. They are immutable and shared,
// so a change is encoded once, and is never copied, however many clients receive it.
#pragma once

#include <memory>
#include <vector>

#include <orrery/protocol/frame.hpp>

namespace orrery::server {

using SharedFrame = std::shared_ptr<const protocol::Frame>;

struct Blocks {
  std::vector<SharedFrame> frames;

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const SharedFrame& frame : frames) {
      total += frame->size();
    }
    return total;
  }
};

}  // namespace orrery::server
