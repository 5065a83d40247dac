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
    for (std::size_t ahead = 8; Post & post : publication.posts) {
      if (ahead < publication.posts.size()) {
        protocol::prefetch_object(*publication.posts[ahead++].channel);
      }
      post.channel->add(std::move(post.block));
    }
    for (auto& [client, verdict] : publication.verdicts) {
      if (const auto found = verdicts_.find(client); found != verdicts_.end()) {
        found->second = std::move(verdict);
      }
    }
  }
}

ClientId Feed::join(Wish wish) {
  const ClientId client = next_client_++;
  verdicts_.try_emplace(client);
  ++clients_;
  ask(client, std::move(wish));
  return client;
}

void Feed::ask(ClientId client, Wish wish) {
  const std::scoped_lock lock(mutex_);
  requests_.wishes[client] = std::move(wish);
}

void Feed::leave(ClientId client) {
  verdicts_.erase(client);
  --clients_;
  const std::scoped_lock lock(mutex_);
  requests_.wishes[client].reset();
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
