// A shooting range. Players shoot along z, at a ball that runs to and fro along x. The scene
// `range` has that ball, and the scene `empty` has nothing.
#pragma once

#include <orrery/server/command.hpp>
#include <orrery/server/server_main.hpp>

namespace range {

inline constexpr float ball_radius = 0.5F;

/// The join payload.
struct Marksman {};
ORRERY_COMPONENT(Marksman);

/// The input. Each new number in `shot` fires once, from `x`.
struct Aim {
  std::uint32_t shot = 0;
  float x = 0;
  /// Metres to walk in this tick.
  float walk = 0;
};
ORRERY_COMPONENT(Aim, field(shot), field(x), field(walk, minimum(-1), maximum(1)));

struct Card {
  std::uint32_t last_shot = 0;
  std::uint32_t shots = 0;
  std::uint32_t hits = 0;
  /// The most ticks that any shot was rewound by.
  double furthest = 0;
  std::uint32_t ticks_played = 0;
  float walked = 0;
};
ORRERY_COMPONENT(Card, field(last_shot), field(shots), field(hits), field(furthest),
                 field(ticks_played), field(walked));

/// It runs at 9 m/s, and turns every 20 ticks, which is mostly between two snapshots.
struct Runner {};
ORRERY_COMPONENT(Runner, replicated);

/// A shot as a command. The answer has what it hit.
struct Snipe {
  float x = 0;
  double tick = 0;
};
ORRERY_STRUCT(Snipe, field(x), field(tick));

/// The answer has a Runner whose middle was within 5 cm of x.
struct Point {
  float x = 0;
};
ORRERY_STRUCT(Point, field(x));

orrery::Application application();

}  // namespace range
