// Telling the end of a match from an error. Options::queue asks for a match.
//
//   try {
//     while (true) client.poll(std::chrono::milliseconds(16));
//   } catch (const MatchFinished& end) {
//     show(end.reason());
//   }
#pragma once

#include <memory>
#include <string>

#include <orrery/client/client.hpp>

namespace orrery::client {

/// Thrown by Client::poll when the match has ended and nothing went wrong. Client::finished then
/// has the reason too.
class MatchFinished : public ConnectionError {
 public:
  /// Makes the exception, with `message` for `what()`.
  MatchFinished(const std::string& message, const std::string& reason)
      : ConnectionError(message), reason_(std::make_shared<const std::string>(reason)) {}

  /// Returns the reason that the game gave in its matches::Finish.
  [[nodiscard]] const std::string& reason() const { return *reason_; }

 private:
  /// It is shared, because copying an exception must not throw.
  std::shared_ptr<const std::string> reason_;
};

}  // namespace orrery::client
