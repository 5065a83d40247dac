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

bool IoThread::DatagramClient::has_gone() const {
  const std::shared_ptr<Connection> own = connection.lock();
  return !own || own->closed();
}

void IoThread::DatagramClient::exchange() const {
  if (!has_gone()) {
    session->exchange_datagrams(Clock::now());
  }
}

void IoThread::adopt(Connection& connection, Session& session, std::shared_ptr<ServerState> world,
                     DatagramRouter* router) {
  ++count_;
  asio::post(io_,
             [this, moved = connection.move_to(io_), &session, world = std::move(world), router] {
               if (connections_.empty()) {
                 sweeper_.resume();
                 await_sweep();
               }
               connections_.push_back(moved);
               audiences_[world.get()].push_back(moved);
               const DatagramClient client{moved, &session};
               if (router != nullptr) {
                 session.offer_datagrams(
                     *router, [this, client] { asio::post(io_, [client] { client.exchange(); }); });
               }
               session.enter(index_, Clock::now());
               if (session.has_datagram_lane()) {
                 datagram_clients_[world.get()].push_back(client);
               }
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
  if (const auto clients = datagram_clients_.find(&world); clients != datagram_clients_.end()) {
    std::ranges::for_each(clients->second, &DatagramClient::exchange);
  }
  if (const auto audience = audiences_.find(&world); audience != audiences_.end()) {
    std::ranges::for_each(audience->second, &Connection::flush);
  }
}

void IoThread::await_sweep() {
  timer_.expires_after(Sweeper::interval);
  timer_.async_wait([this](std::error_code /*never cancelled*/) { sweep(); });
}

void IoThread::sweep_datagram_clients() {
  for (auto& [world, clients] : datagram_clients_) {
    std::erase_if(clients, std::mem_fn(&DatagramClient::has_gone));
    std::ranges::for_each(clients, &DatagramClient::exchange);
  }
  std::erase_if(datagram_clients_, [](const auto& entry) { return entry.second.empty(); });
}

void IoThread::sweep() {
  const std::size_t before = connections_.size();
  sweeper_.sweep(connections_);
  sweep_datagram_clients();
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
