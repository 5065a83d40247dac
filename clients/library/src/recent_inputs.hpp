// Numbers a connection's inputs, and keeps those that the next datagram must repeat.
#pragma once

#include <algorithm>
#include <vector>

#include <orrery/protocol/datagrams.hpp>

namespace orrery::client {

class RecentInputs {
 public:
  /// Gives the input its sequence number.
  void add(protocol::Input& input) {
    input.sequence = ++last_;
    const auto has_data = [](const protocol::Value& value) { return !value.data.empty(); };
    // A datagram has no place for such an input, and may have no gaps.
    if (input.values.size() > protocol::max_repeated_values ||
        std::ranges::any_of(input.values, has_data)) {
      inputs_.clear();
      return;
    }
    if (inputs_.size() == protocol::max_repeated_inputs) {
      inputs_.erase(inputs_.begin());
    }
    inputs_.push_back(input);
  }

  /// The server has all of them up to this one.
  void forget_through(std::uint64_t sequence) {
    std::erase_if(inputs_, [=](const protocol::Input& own) { return own.sequence <= sequence; });
  }

  [[nodiscard]] const std::vector<protocol::Input>& unacknowledged() const { return inputs_; }
  [[nodiscard]] std::uint64_t last() const { return last_; }

 private:
  std::vector<protocol::Input> inputs_;
  std::uint64_t last_ = 0;
};

}  // namespace orrery::client
