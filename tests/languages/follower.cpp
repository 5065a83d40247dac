// A player that prints what becomes of it, as follower.py says.
#include <chrono>
#include <iostream>
#include <map>
#include <optional>
#include <span>
#include <sstream>
#include <string>

#include <orrery/client/matches.hpp>

namespace {

using namespace orrery;
using Arguments = std::map<std::string, std::string>;

client::Options options_from(Arguments& given) {
  client::Options options{
      .token = given["token"],
      .world = given["world"],
      .join = protocol::Fields(),
      .on_answer =
          [](const protocol::Answer& answer) { std::cout << "answer " << answer.sequence << '\n'; },
      .queue = given["queue"],
      .party = given["party"],
      .party_size = static_cast<std::uint16_t>(std::stoi("0" + given["party_size"])),
      .is_private = given.contains("is_private"),
      .code = given["code"],
      .ticket = given["ticket"]};
  if (given.contains("hat")) {
    options.join = {{"hat", std::stod(given["hat"])}};
  }
  if (given.contains("retry")) {
    options.retry_for = std::chrono::milliseconds(0);
  }
  if (given.contains("ca_file")) {
    options.tls = protocol::TlsContext::for_client(given["ca_file"]);
  }
  return options;
}

protocol::Struct command_from(const std::string& text) {
  std::istringstream parts(text);
  protocol::Struct command;
  std::getline(parts, command.name, ':');
  std::string field;
  std::string value;
  if (std::getline(parts, field, ':') && std::getline(parts, value)) {
    command.fields.emplace_back(field, value);
  }
  return command;
}

[[noreturn]] void follow(const std::string& address, Arguments given) {
  client::Client client(client::Address::parse(address), "follower", options_from(given));
  std::istringstream commands(given["send"]);
  std::uint32_t waiting = 0;
  std::optional<std::uint64_t> moves;
  while (true) {
    if (const auto queue = client.waiting(); queue && queue->waiting != waiting) {
      waiting = queue->waiting;
      std::cout << "waiting " << waiting << " of " << queue->needed << ' ' << client.code() << '\n';
    }
    if (client.connected() && moves != client.moves()) {
      if (!moves) {
        client.set_views({{}, {0, 0, 9, 9, client.entity()}, {0, 0, 9, 9, 999}});
      }
      moves = client.moves();
      std::cout << "in '" << client.world() << "' as " << client.entity() << " after "
                << client.moves() << " moves\n";
      if (std::string text; std::getline(commands, text, ',')) {
        client.send(command_from(text));
      }
    }
    // A game's loop does these whether or not it has a seat.
    client.pace_input({});
    client.render_tick();
    client.replica().each([](client::EntityView /*entity*/) {});
    client.poll(std::chrono::milliseconds(10));
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::cout << std::unitbuf;
    const std::span words(argv, static_cast<std::size_t>(argc));
    Arguments given;
    for (const std::string word : words.subspan(2)) {
      given[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    follow(words[1], given);
  } catch (const client::MatchFinished& end) {
    std::cout << "finished " << end.reason() << '\n';
  } catch (const std::exception& error) {
    std::cout << "error " << error.what() << '\n';
  }
}
