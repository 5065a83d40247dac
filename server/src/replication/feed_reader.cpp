#include "replication/feed_reader.hpp"

namespace orrery::server {

void FeedReader::collect() {
  feed_->take_publications(thread_, publications_);
  for (const std::shared_ptr<const Publication>& publication : publications_) {
    progress_ = publication->progress;
    movers_ = publication->movers;
    for (const auto& [client, update] : publication->updates) {
      if (const auto found = clients_.find(client); found != clients_.end()) {
        take_update(found->second, update);
      }
    }
    if (publication->blocks) {
      history_.add(publication->blocks);
      publication->blocks->each([this](const EncodedBlock& block) {
        open(block.channel).add(block, progress_.serial);
        deaths_.add(block, progress_.serial);
      });
    }
    deaths_.forget_old(progress_.serial);
  }
  publications_.clear();
}

void FeedReader::take_update(Client& client, const SubscriptionUpdate& update) const {
  const auto& old = client.update.subscription;
  if (old && old != update.subscription && client.backlog.whole_at + 1 < progress_.serial) {
    for (const SubscribedStream& stream : *old) {
      if (const DeathLog::Number latest = deaths_.latest_in(stream.channel.stream); latest != 0) {
        client.backlog.last_deaths[stream.channel.stream] = latest;
      }
    }
  }
  client.update = update;
  client.player.add(progress_.tick, update.player);
}

ClientId FeedReader::join(ViewRequest request) {
  const ClientId client = feed_->join(thread_, std::move(request));
  clients_.try_emplace(client);
  return client;
}

void FeedReader::leave(ClientId client) {
  feed_->leave(client);
  clients_.erase(client);
  if (clients_.empty()) {
    *this = FeedReader(*feed_, thread_);
  }
}

Channel& FeedReader::open(const ChannelId& id) {
  if (id.index >= channels_.size()) {
    channels_.resize(id.index + std::size_t{1});
    scratch_.resize(channels_.size());
  }
  Channel& channel = channels_[id.index];
  if (channel.stream() != id.stream) {
    channel = Channel(id.stream);
  }
  return channel;
}

void FeedReader::request_keyframe(std::uint32_t index) {
  if (Channel& channel = channels_[index]; channel.mark_requested(history_)) {
    feed_->request_keyframe({{channel.stream(), index}, progress_.serial});
  }
}

}  // namespace orrery::server
