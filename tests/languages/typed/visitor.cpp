// A player that uses only generated types. visitor.py says what it does.
#include <cmath>
#include <iostream>
#include <source_location>

#include "museum.h"

namespace {

using namespace museum::net;
using namespace orrery::client;
using orrery::protocol::Outcome;

struct Heard {
  std::vector<Kinds> events;
  std::optional<Outcome> outcome;
};

void check(bool holds, std::source_location place = std::source_location::current()) {
  if (!holds) {
    throw std::runtime_error("wrong at line " + std::to_string(place.line()));
  }
}

void await(Client& client, const std::function<bool()>& condition) {
  while (!client.connected() || !condition()) {
    client.poll(std::chrono::milliseconds(5));
  }
}

template <class T>
auto own(const Client& client) {
  return typed::get<T>(client.replica(), client.entity());
}

bool accepted(Client& client, Heard& heard, const auto& command) {
  heard.outcome.reset();
  typed::send(client, command);
  await(client, [&] { return heard.outcome.has_value(); });
  return heard.outcome == Outcome::accepted;
}

void check_second_edition(Client& client, Heard& heard) {
  await(client, [&] { return own<Meal>(client).has_value(); });
  const Replica& replica = client.replica();
  const EntityView me = replica.find(client.entity()).value();
  check(own<Meal>(client) ==
        std::vector<Meal>{{4.25F, "beef", KindsMood::wild}, {1, "crème", KindsMood{3}}});
  check(typed::enabled<Guest>(replica, me) && !typed::enabled<Meal>(replica, me));
  check(typed::has<Box>(me) && !typed::has<BoxComponent>(me));
  Awkward awkward = typed::get<Awkward>(replica, me).value();
  check(std::isnan(std::exchange(awkward.unknown, 0)));
  check(awkward == Awkward{.from = -1, .maxHp = -4, .größe = -14, .unknown = 0});
  check(awkward.word == AwkwardWord::None && awkward.mask == AwkwardMask{5});
  check(awkward.quote == "\"\"\" */ \\ ?\?/\n'é\u2028🐟{}");
  check(accepted(client, heard, GuestCommand{.bows = 2}));
  const Awkward sent{.proto_ = -12,
                     .word = AwkwardWord::again,
                     .mask = AwkwardMask::all,
                     .unknown = 0,
                     .bottom = 0};
  check(accepted(client, heard, sent));
  await(client, [&] { return own<Awkward>(client) == sent; });
}

void play(Client& client, Heard& heard, int edition, std::int8_t turn) {
  await(client, [&] {
    return own<Guest>(client) && typed::singleton<Edition>(client.replica()) == Edition{edition};
  });
  int guests = 0;
  typed::each<Guest, Steer>(client.replica(), [&](EntityView entity, const Guest& guest, Steer) {
    check(entity.id() == client.entity() && guest == Guest{.hat = 1, .name = "Ann"});
    ++guests;
  });
  check(guests == 1);

  const Kinds shared{
      .tiny = static_cast<std::int8_t>(-turn), .text = "crème 🐟", .mood = KindsMood::wild};
  Kinds sent = shared;
  sent.flag = true;
  sent.count = UINT32_MAX;
  sent.large = INT64_MIN + 1;
  sent.huge = UINT64_MAX;
  sent.single = 1.5F;
  sent.twice = 1e300;
  sent.who = client.entity();
  sent.points[1].x = 7;
  sent.grid[1][0] = 255;
  sent.ranges[1] = {.mood = KindsMood::calm};
  if (edition == 1) {
    // This edition's default has a name that the generated enum lacks.
    heard.events.clear();
    client.send({"Kinds"});
    await(client, [&] { return !heard.events.empty() && client.flush({}); });
    check(heard.events.front().other_mood == Kinds{}.other_mood);
  }
  heard.events.clear();
  check(accepted(client, heard, sent));
  const Kinds expected = edition == 2 ? sent : shared;
  await(client, [&] { return !heard.events.empty() && own<Kinds>(client) == expected; });
  check(heard.events == std::vector{expected});

  const auto x = static_cast<float>(turn);
  await(client, [&] {
    typed::pace_input(client, Steer{.z = 5, .x = x}, Aim{.angle = 1});
    return own<Steer>(client) == Steer{.z = edition == 2 ? 5.0F : 0.0F, .x = x};
  });
  if (edition == 2) {
    check_second_edition(client, heard);
  } else {
    check(!own<Meal>(client) && !typed::singleton<Meal>(client.replica()));
  }
  std::cout << "played edition " << edition << " after " << client.moves() << " moves\n"
            << std::flush;
}

void visit(const Address& address, const std::string& token) {
  Heard heard;
  const auto on_answer = [&](const auto& answer) { heard.outcome = answer.outcome; };
  const auto on_event = [&](std::uint64_t /*tick*/, const orrery::protocol::Struct& event) {
    if (const std::optional<Kinds> kinds = typed::event<Kinds>(event)) {
      heard.events.push_back(*kinds);
    }
  };
  {
    Client service(address, "", {.token = token, .service = "turnstile", .on_answer = on_answer});
    check(accepted(service, heard, Report{.visitors = 12}));
  }
  Client client(
      address, "",
      {.join = typed::join(Guest{.name = "Ann"}), .on_answer = on_answer, .on_event = on_event});
  play(client, heard, 1, 1);
  play(client, heard, 2, 2);
  typed::send(client, Go{.world = "annex"});
  play(client, heard, 1, 3);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  try {
    visit(Address::parse(argv[1]), std::string(argv[2]).substr(std::string_view("token=").size()));
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
