#include "replication/feed.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

bool Feed::backlogged() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      outlets_, [](const Outlet& outlet) { return outlet.publications.size() >= max_backlog; });
}

Requests Feed::take_requests() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(requests_, {});
}

void Feed::post(Publication publication) {
  const auto shared = std::make_shared<const Publication>(std::move(publication));
  const std::scoped_lock lock(mutex_);
  progress_ = shared->progress;
  for (Outlet& outlet : outlets_) {
    if (outlet.clients != 0) {
      outlet.publications.push_back(shared);
    }
  }
}

void Feed::take_publications(unsigned thread, Publications& publications) {
  const std::scoped_lock lock(mutex_);
  publications.swap(outlets_[thread].publications);
}

ClientId Feed::join(unsigned thread, ViewRequest request) {
  const std::scoped_lock lock(mutex_);
  const ClientId client = (++joins_ * max_io_threads) + thread;
  ++outlets_[thread].clients;
  ++clients_;
  requests_.view_requests[client] = std::move(request);
  return client;
}

void Feed::ask(ClientId client, ViewRequest request) {
  const std::scoped_lock lock(mutex_);
  requests_.view_requests[client] = std::move(request);
}

void Feed::leave(ClientId client) {
  // They are freed once the lock is.
  Publications unwanted;
  const std::scoped_lock lock(mutex_);
  requests_.view_requests[client].reset();
  --clients_;
  if (Outlet& outlet = outlets_[io_thread_of(client)]; --outlet.clients == 0) {
    unwanted.swap(outlet.publications);
  }
}

void Feed::request_keyframe(const KeyframeRequest& request) {
  const std::scoped_lock lock(mutex_);
  requests_.keyframes.push_back(request);
}

void Feed::want_movers(ClientId client, bool wanted) {
  const std::scoped_lock lock(mutex_);
  requests_.movers[client] = wanted;
}

std::size_t Feed::room() const {
  const std::size_t share = (holding_budget_ / std::max<std::size_t>(1, clients_)) + 1;
  const std::size_t held = held_.load(std::memory_order_relaxed);
  return std::max(share, holding_budget_ - std::min(held, holding_budget_));
}

Progress Feed::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

}  // namespace orrery::server
