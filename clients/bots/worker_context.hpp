// What the bots of one thread have in common.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <orrery/protocol/block_reader.hpp>

#include "dropped_ticks.hpp"
#include "metrics_collector.hpp"
#include "run_options.hpp"

namespace orrery::bots {

struct WorkerContext {
  RunOptions run_options;
  std::vector<asio::ip::tcp::endpoint> endpoints;
  std::shared_ptr<DroppedTicks> dropped_ticks;
  Clock::time_point started;

  asio::io_context io{1};
  std::shared_ptr<protocol::BlockReader> reader = std::make_shared<protocol::BlockReader>();
  MetricsCollector collector;
  /// Those that scripts have made up.
  std::set<std::string, std::less<>> metric_names;

  // By these another thread can tell that a script is stuck.
  std::atomic<std::uint64_t> turns = 0;
  std::atomic<const Assignment*> running = nullptr;
};

}  // namespace orrery::bots
