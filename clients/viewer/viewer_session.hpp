// The viewer's presence on a server, as a spectator or as a player of any simulation. It joins
// with the default payload, and steers with the first input that has the fields x and z.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <orrery/client/client.hpp>

#include "token_file.hpp"

namespace orrery::viewer {

class ViewerSession {
 public:
  /// It starts with no view. Throws if it cannot connect.
  ViewerSession(client::Address address, client::Options options, bool play,
                client::TokenFile token_file = {});
  ViewerSession(const ViewerSession&) = delete;
  ViewerSession& operator=(const ViewerSession&) = delete;
  ~ViewerSession() = default;

  [[nodiscard]] client::Client& client() const { return *client_; }
  [[nodiscard]] bool playing() const { return client_->entity() != 0; }
  /// What it is waiting for, or else the latest event or complaint, for a few seconds.
  [[nodiscard]] std::string news() const;

  /// Joins or leaves, on a new connection. If that fails it stays as it is, and has news of why.
  bool change_role();
  /// A terminal does not report that a key is let go, so a heading lasts until the next.
  void steer(double x, double z);
  /// As Client::poll, and it sends the heading.
  bool poll(std::chrono::milliseconds timeout);
  /// Ends the player, if there is one.
  void leave() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<client::Client> connect(bool play);
  void tell(std::string news);

  client::Address address_;
  client::Options options_;
  client::TokenFile token_file_;
  std::string news_;
  Clock::time_point news_at_;
  std::optional<protocol::Fields> heading_;
  std::unique_ptr<client::Client> client_;
};

}  // namespace orrery::viewer
