#include "network/io_thread.hpp"

#include <algorithm>

#include <asio/post.hpp>
#include <pthread.h>

namespace orrery::server {

IoThread::IoThread(unsigned index, PeerWarnings& warnings)
    : index_(index), sweeper_(warnings), thread_([this] {
        pthread_setname_np(pthread_self(), "orrery-io");
        io_.run();
      }) {}

IoThread::~IoThread() {
  stop();
  work_.reset();
}

void IoThread::adopt(Connection& connection, Session& session, std::shared_ptr<ServerState> world) {
  ++count_;
  asio::post(io_, [this, moved = connection.move_to(io_), &session, world = std::move(world)] {
    if (connections_.empty()) {
      sweeper_.resume();
      await_sweep();
    }
    connections_.push_back(moved);
    audiences_[world.get()].push_back(moved);
    session.enter(index_, Clock::now());
    stopping_ ? moved->shut_down(Clock::now()) : moved->flush();
  });
}

void IoThread::wake(const std::shared_ptr<ServerState>& world) {
  if (world->feed.has_clients_on(index_) && !world->wake_posted[index_].exchange(true)) {
    asio::post(io_, [this, world] { flush(*world); });
  }
}

void IoThread::stop() {
  asio::post(io_, [this] {
    stopping_ = true;
    for (const auto& connection : connections_) {
      connection->shut_down(Clock::now());
    }
  });
}

void IoThread::flush(ServerState& world) {
  world.wake_posted[index_] = false;
  world.collect(index_);
  if (const auto audience = audiences_.find(&world); audience != audiences_.end()) {
    std::ranges::for_each(audience->second, &Connection::flush);
  }
}

void IoThread::await_sweep() {
  timer_.expires_after(Sweeper::interval);
  timer_.async_wait([this](std::error_code /*never cancelled*/) { sweep(); });
}

void IoThread::sweep() {
  const std::size_t before = connections_.size();
  sweeper_.sweep(connections_);
  if (connections_.size() != before) {
    count_ -= before - connections_.size();
    for (auto& [world, audience] : audiences_) {
      std::erase_if(audience, [](const auto& connection) { return connection->closed(); });
    }
    std::erase_if(audiences_, [](const auto& entry) { return entry.second.empty(); });
  }
  if (!connections_.empty()) {
    await_sweep();
  }
}

}  // namespace orrery::server
