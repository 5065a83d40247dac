// A number of bots on one thread. Each is a full client: it decodes every block into a replica of
// its own and checks every checksum.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <orrery/client/address.hpp>
#include <orrery/protocol/block.hpp>

#include "report.hpp"

namespace orrery::bots {

struct Orders {
  protocol::Encoding encoding = protocol::Encoding::packed;
  /// The side of each bot's square view, which it places at random. None is the whole world.
  std::optional<double> view;
};

class Squad {
 public:
  /// The bots start to connect at once. Throws ConnectionError if the host is unknown.
  Squad(const client::Address& address, std::size_t count, const Orders& orders);
  Squad(const Squad&) = delete;
  Squad& operator=(const Squad&) = delete;
  ~Squad();

  /// Any thread: the figures so far.
  [[nodiscard]] Report report() const;

  /// Stops the bots. Those that are still waiting for a welcome count as failed.
  Report finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::bots
