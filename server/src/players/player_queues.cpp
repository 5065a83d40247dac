#include "players/player_queues.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

std::vector<JoinRequest> PlayerQueues::take_join_requests(std::size_t most) {
  std::vector<JoinRequest> taken;
  const std::scoped_lock lock(mutex_);
  for (; taken.size() < most && !join_requests_.empty(); join_requests_.pop_front()) {
    taken.push_back(std::move(join_requests_.front()));
  }
  return taken;
}

void PlayerQueues::post(std::vector<Delivery> deliveries) {
  const std::scoped_lock lock(mutex_);
  for (Delivery& delivery : deliveries) {
    if (Outlet& outlet = outlets_[io_thread_of(delivery.client)]; outlet.is_open) {
      outlet.posted.push_back(std::move(delivery));
    }
  }
}

bool PlayerQueues::arrive(JoinRequest request) {
  const std::scoped_lock lock(mutex_);
  if (join_requests_.size() >= max_join_requests) {
    return false;
  }
  join_requests_.push_back(std::move(request));
  return true;
}

Mailbox& PlayerQueues::open(ClientId client) {
  Outlet& outlet = outlets_[io_thread_of(client)];
  const std::scoped_lock lock(mutex_);
  outlet.is_open = true;
  return outlet.mailboxes[client];
}

void PlayerQueues::close(ClientId client) {
  Outlet& outlet = outlets_[io_thread_of(client)];
  outlet.mailboxes.erase(client);
  if (outlet.mailboxes.empty()) {
    const std::scoped_lock lock(mutex_);
    outlet.is_open = false;
    outlet.posted.clear();
  }
}

void PlayerQueues::collect(unsigned thread) {
  Outlet& outlet = outlets_[thread];
  std::vector<Delivery> posted;
  {
    const std::scoped_lock lock(mutex_);
    posted.swap(outlet.posted);
  }
  for (Delivery& delivery : posted) {
    const auto found = outlet.mailboxes.find(delivery.client);
    if (found == outlet.mailboxes.end() || found->second.goodbye) {
      continue;
    }
    Mailbox& mailbox = found->second;
    mailbox.admitted |= delivery.admits;
    mailbox.goodbye = std::move(delivery.goodbye);
    if (delivery.state) {
      mailbox.state = std::move(delivery.state);
    }
    if (delivery.frames) {
      mailbox.bytes += delivery.frames->size();
      mailbox.frames.push_back(std::move(delivery.frames));
    }
    if (mailbox.bytes > mailbox.limit) {
      mailbox.frames.clear();
      mailbox.goodbye = {
          protocol::Reason::not_reading,
          "over " + std::to_string(mailbox.limit >> 20) + " MiB of events were waiting"};
    }
  }
}

}  // namespace orrery::server
