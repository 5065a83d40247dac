#include "replication/feed.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

bool Feed::backlogged() {
  const std::scoped_lock lock(mutex_);
  return publications_.size() >= max_backlog;
}

Requests Feed::take_requests() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(requests_, {});
}

void Feed::post(Publication publication) {
  const std::scoped_lock lock(mutex_);
  publications_.push_back(std::move(publication));
}

void Feed::collect() {
  std::vector<Publication> publications;
  {
    const std::scoped_lock lock(mutex_);
    publications.swap(publications_);
  }
  for (Publication& publication : publications) {
    progress_ = publication.progress;
    for (std::size_t ahead = 8; PostedBlock & post : publication.posts) {
      if (ahead < publication.posts.size()) {
        protocol::prefetch_object(*publication.posts[ahead++].channel);
      }
      post.channel->add(std::move(post.block));
    }
    for (auto& [client, update] : publication.updates) {
      if (const auto found = updates_.find(client); found != updates_.end()) {
        found->second = std::move(update);
      }
    }
  }
}

ClientId Feed::join(ViewRequest request) {
  const ClientId client = next_client_++;
  updates_.try_emplace(client);
  ++clients_;
  ask(client, std::move(request));
  return client;
}

void Feed::ask(ClientId client, ViewRequest request) {
  const std::scoped_lock lock(mutex_);
  requests_.view_requests[client] = std::move(request);
}

void Feed::leave(ClientId client) {
  updates_.erase(client);
  --clients_;
  const std::scoped_lock lock(mutex_);
  requests_.view_requests[client].reset();
}

void Feed::request_keyframe(Channel& channel) {
  if (channel.mark_requested()) {
    const std::scoped_lock lock(mutex_);
    requests_.keyframes.push_back(channel.id());
  }
}

std::size_t Feed::room() const {
  const std::size_t share = (holding_budget_ / std::max<std::size_t>(1, clients_)) + 1;
  return std::max(share, holding_budget_ - std::min(held_, holding_budget_));
}

}  // namespace orrery::server
