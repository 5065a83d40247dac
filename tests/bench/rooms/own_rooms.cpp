// Orrery's side of the rooms benchmark. The players are the C++ client's, on the calling thread.
#include <cmath>
#include <deque>
#include <fstream>
#include <future>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "connection.hpp"
#include "e2e/raw_socket.hpp"
#include "played_rooms.hpp"

namespace orrery::bench {
namespace {

constexpr std::size_t things_in_a_room = 100 + players_in_a_room;

std::vector<std::string> with_many_worlds(std::vector<std::string> flags) {
  flags.insert(flags.end(), {"--max-worlds", "4096"});
  return flags;
}

class RoomPlayer {
 public:
  using Places = std::map<std::uint64_t, std::pair<double, double>>;

  RoomPlayer(asio::io_context& io, const std::string& world, const client::Decoding& decoding)
      : connection(
            io,
            client::Session("player",
                            {.world = world,
                             .join = protocol::Fields{},
                             .retry_for = std::chrono::milliseconds(0)},
                            {.snapshot_applied = [this](auto now) { steer(now); }}, decoding),
            [](const std::string& why) {
              throw std::runtime_error("a player lost its room: " + why);
            }) {}

  [[nodiscard]] Places places() const {
    Places all;
    connection.session().replica().each([&](client::EntityView entity) {
      if (const auto x = entity.number("Position", "x")) {
        all[entity.id()] = {*x, entity.number("Position", "z").value_or(0)};
      }
    });
    return all;
  }

  client::Connection connection;
  Places first_places;

 private:
  void steer(std::chrono::steady_clock::time_point now) {
    client::Session& session = connection.session();
    if (session.ready()) {
      turn_ += 0.1;
      const protocol::Struct stick{"Stick", {{"x", std::cos(turn_)}, {"z", std::sin(turn_)}}};
      session.participant().send_input({session.input_tick(now), {stick}}, session.replica().tick(),
                                       false);
    }
  }

  double turn_ = 0;
};

class OwnRooms final : public PlayedRooms {
 public:
  OwnRooms(const RoomServer& server, int rooms) : server_(&server) {
    const auto address = client::Address::parse(server.address());
    const auto endpoints = client::resolve(address);
    const client::Decoding decoding;
    for (int room = 0; room < rooms; ++room) {
      for (int seat = 0; seat < players_in_a_room; ++seat) {
        players_.emplace_back(io_, RoomServer::name_of(room), decoding)
            .connection.open(address, endpoints);
      }
      io_.run_for(std::chrono::milliseconds(2));
    }
    for (RoomPlayer& player : players_) {
      while (!player.connection.session().ready() || player.places().size() != things_in_a_room) {
        io_.run_for(std::chrono::milliseconds(10));
      }
      player.first_places = player.places();
      io_.poll_one();
    }
  }

  void play_for(std::chrono::milliseconds time) override { io_.run_for(time); }
  [[nodiscard]] const test::Process& server() const override { return *server_; }

  double states_received() override {
    std::uint64_t states = 0;
    for (const RoomPlayer& player : players_) {
      states += player.connection.session().statistics().snapshots;
    }
    return static_cast<double>(states);
  }

  // A client compares its replica with the server's checksums as it goes.
  void check() override {
    for (const RoomPlayer& player : players_) {
      const client::Session& session = player.connection.session();
      const RoomPlayer::Places places = player.places();
      const bool all_moved = std::ranges::all_of(places, [&](const auto& place) {
        return player.first_places.at(place.first) != place.second;
      });
      if (session.statistics().desyncs != 0 || !session.in_step() ||
          places.size() != things_in_a_room || !all_moved) {
        throw std::runtime_error("a player's replica is not its room's state");
      }
    }
  }

 private:
  const RoomServer* server_;
  asio::io_context io_{1};
  std::deque<RoomPlayer> players_;
};

}  // namespace

RoomServer::RoomServer(const std::string& program, std::vector<std::string> flags, int rooms)
    : Server(with_many_worlds(std::move(flags)), program) {
  const std::string log = err();
  const std::size_t token = log.find("admin=") + 6;
  token_ = log.substr(token, log.find_first_not_of("0123456789abcdef", token) - token);
  constexpr int at_once = 25;
  for (int first = 1; first < rooms; first += at_once) {
    std::vector<std::string> names;
    for (int room = first; room < std::min(rooms, first + at_once); ++room) {
      names.push_back(name_of(room));
    }
    add(names);
  }
}

void RoomServer::add(const std::vector<std::string>& names, const std::string& scene) const {
  std::vector<std::future<std::string>> answers;
  for (const std::string& name : names) {
    nlohmann::json request{{"name", name}};
    if (!scene.empty()) {
      request["scene"] = scene;
    }
    answers.push_back(std::async(std::launch::async,
                                 [this, body = request.dump()] { return ask("POST", body); }));
  }
  for (std::future<std::string>& answer : answers) {
    std::ignore = answer.get();
  }
}

std::string RoomServer::ask(const std::string& method, const std::string& body) const {
  const test::RawSocket socket = test::RawSocket::connect(http_port());
  socket.send(
      fmt::format("{} /api/worlds HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\n"
                  "Content-Length: {}\r\n\r\n{}",
                  method, token_, body.size(), body));
  const std::string response = socket.read_to_end();
  if (!response.starts_with("HTTP/1.1 20")) {
    throw std::runtime_error("the server answered " + response);
  }
  return response.substr(response.find("\r\n\r\n"));
}

double RoomServer::total(const std::string& key, const std::string& scene) const {
  const nlohmann::json list = nlohmann::json::parse(ask("GET", ""));
  double sum = 0;
  for (const nlohmann::json& world : list.at("worlds")) {
    sum += scene.empty() || world.at("scene") == scene ? world.at(key).get<double>() : 0;
  }
  return sum;
}

double RoomServer::process_status(const std::string& key) const {
  std::ifstream status(fmt::format("/proc/{}/status", id()));
  for (std::string word; status >> word;) {
    if (double value = 0; word == key && status >> value) {
      return value;
    }
  }
  throw std::runtime_error("cannot read the server's " + key);
}

std::unique_ptr<PlayedRooms> play_on(const RoomServer& server, int rooms) {
  return std::make_unique<OwnRooms>(server, rooms);
}

}  // namespace orrery::bench
