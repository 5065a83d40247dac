// A real server with many rooms, each with two real clients that decode every state and answer it
// with an input.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "e2e/process.hpp"

namespace orrery::bench {

inline constexpr int players_in_a_room = 2;
inline constexpr int room_tick_rate = 20;

double cpu_seconds_of(const test::Process& process);

class PlayedRooms {
 public:
  PlayedRooms() = default;
  PlayedRooms(const PlayedRooms&) = delete;
  PlayedRooms& operator=(const PlayedRooms&) = delete;
  virtual ~PlayedRooms() = default;

  virtual void play_for(std::chrono::milliseconds time) = 0;
  [[nodiscard]] virtual const test::Process& server() const = 0;
  /// So far, by all the players together.
  virtual double states_received() = 0;
  /// Throws unless each player has the server's state, in which everything has moved. The players
  /// are of no use after it.
  virtual void check() = 0;
};

/// A server of ours with that many worlds of its first scene.
class RoomServer : public test::Server {
 public:
  RoomServer(const std::string& program, std::vector<std::string> flags, int rooms);

  /// The first has none.
  static std::string name_of(int room) { return room == 0 ? "" : "room-" + std::to_string(room); }
  /// Adds them all at once.
  void add(const std::vector<std::string>& names, const std::string& scene = "") const;
  /// Of all the worlds of a scene together, or else of all.
  [[nodiscard]] double total(const std::string& key, const std::string& scene = "") const;
  /// From /proc/PID/status, as in "Threads:".
  [[nodiscard]] double process_status(const std::string& key) const;

 private:
  [[nodiscard]] std::string ask(const std::string& method, const std::string& body) const;

  std::string token_;
};

/// The server must be bench-room-server, and outlive the result.
std::unique_ptr<PlayedRooms> play_on(const RoomServer& server, int rooms);

bool has_colyseus_server();
std::unique_ptr<PlayedRooms> play_on_colyseus(int rooms);

}  // namespace orrery::bench
