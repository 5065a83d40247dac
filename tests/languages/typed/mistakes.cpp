// The compiler must refuse each line that is marked, and no other.
#include "museum.hpp"

using namespace orrery::client;

void mistakes(Client& client, game::Kinds kinds) {
  kinds.points[1].x = game::Steer{.x = game::Dotted{}.at.z}.x;
  kinds.points[1].w = 1;                                       // wrong
  typed::pace_input(client, game::Steer{.y = 1});              // wrong
  kinds.count = kinds.text;                                    // wrong
  kinds.mood = game::KindsMood::sleepy;                        // wrong
  typed::get<game::Go>(client.replica(), 1);                   // wrong
  typed::send(client, game::Steer{});                          // wrong
  typed::pace_input(client, game::Go{});                       // wrong
  typed::get<game::Guest>(client.replica(), 1)->nmae.clear();  // wrong
  typed::get<game::Meal>(client.replica(), 1)->food.clear();   // wrong
}
