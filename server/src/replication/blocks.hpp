// Encoded blocks on their way from the tick thread to the sockets. They are immutable and shared,
// so a change is encoded once, and is never copied, however many clients receive it.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <orrery/protocol/frame.hpp>

namespace orrery::server {

using SharedFrame = std::shared_ptr<const protocol::Frame>;

struct Blocks {
  explicit Blocks(std::vector<SharedFrame> encoded) : frames(std::move(encoded)) {
    for (const SharedFrame& frame : frames) {
      bytes += frame->size();
    }
  }

  std::vector<SharedFrame> frames;
  std::size_t bytes = 0;
  /// The server wants this memory back: a client that is still being sent it must go.
  mutable std::atomic<bool> recalled{false};
};

}  // namespace orrery::server
