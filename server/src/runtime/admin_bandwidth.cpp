#include "runtime/admin_bandwidth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/json.hpp"

namespace orrery::server {
namespace {

Json describe_bandwidth(const protocol::Schema& schema, const std::vector<double>& bytes,
                        double sent, double seconds) {
  std::vector<std::size_t> order(bytes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(-bytes[index], index); });
  Json components = Json::array();
  double sum = 0;
  for (const std::size_t index : order) {
    if (const double rate = std::round(bytes[index] / seconds); rate > 0) {
      components.push_back({{"name", schema[index].name}, {"bytes_per_second", rate}});
      sum += rate;
    }
  }
  // A block is counted when it is queued, which may be a little before it is sent.
  const double total = std::max(sum, std::round(sent / seconds));
  return {{"seconds", seconds},
          {"bytes_per_second", total},
          {"other_bytes_per_second", total - sum},
          {"components", components}};
}

}  // namespace

void BandwidthReport::start(std::shared_ptr<AdminTask> task, TimePoint now) {
  if (tasks_.size() == AdminQueue::max_waiting) {
    throw Refusal(503, "too many requests are waiting");
  }
  if (tasks_.empty()) {
    started_at_ = now;
    sent_before_ = state_->bytes_sent;
    state_->traffic.start(state_->welcome.schema.size());
  }
  tasks_.push_back(std::move(task));
}

bool BandwidthReport::end_turn(TimePoint now) {
  if (tasks_.empty() || now - started_at_ < duration) {
    return false;
  }
  const std::vector<double> bytes = state_->traffic.stop();
  finish(
      {200, to_text(describe_bandwidth(state_->welcome.schema, bytes,
                                       static_cast<double>(state_->bytes_sent - sent_before_),
                                       std::chrono::duration<double>(now - started_at_).count()))});
  return true;
}

void BandwidthReport::finish(const AdminReply& reply) {
  for (const std::shared_ptr<AdminTask>& task : std::exchange(tasks_, {})) {
    task->finish(reply);
  }
}

}  // namespace orrery::server
