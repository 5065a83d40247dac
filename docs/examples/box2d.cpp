// A whole server that keeps Box2D in a resource, and goes on exactly where it was after a kill.
//
// Box2D cannot save its contacts, so a world made from the bodies' poses would drift from the one
// that was saved. But the same calls always give the same world. So the resource saves the calls,
// and loads by making them again. To keep that list short, it starts afresh from the poses once a
// second, at the same ticks in every run. The same works for any engine that is deterministic.
// Box2D calls libm, so that holds only among machines with the same build of both.
#include <map>
#include <memory>
#include <vector>

#include <box2d/box2d.h>

#include <orrery/ecs/resource.hpp>
#include <orrery/server.hpp>

namespace {

using namespace orrery;

struct Crate {};
ORRERY_COMPONENT(Crate);

enum class Verb : std::uint8_t { add, remove, step };
ORRERY_ENUM(Verb, add, remove, step);

struct Call {
  Verb verb = Verb::step;
  Entity crate{};
  // In both, z is the angle.
  Vec3 pose{};
  Vec3 velocity{};
  float seconds = 0;
};
ORRERY_STRUCT(Call, field(verb), field(crate), field(pose), field(velocity), field(seconds));

class Engine {
 public:
  static constexpr std::string_view resource = "box2d";
  static constexpr unsigned version = 1;

  Engine() { start({}); }

  void save(ByteWriter& out) const { out.write(calls_); }
  void load(ByteReader& in, unsigned /*version*/) {
    std::vector<Call> calls;
    in.read(calls);
    start(calls);
  }

  void make(const Call& call) {
    calls_.push_back(call);
    if (call.verb == Verb::add) {
      add(call);
    } else if (call.verb == Verb::remove) {
      world_->DestroyBody(bodies_.extract(call.crate).mapped());
    } else {
      world_->Step(call.seconds, 8, 3);
    }
  }

  void forget_history() {
    std::vector<Call> calls;
    for (const auto& [crate, body] : bodies_) {
      const b2Vec2 speed = body->GetLinearVelocity();
      calls.push_back(
          {Verb::add, crate, pose_of(crate), {speed.x, speed.y, body->GetAngularVelocity()}});
    }
    start(calls);
  }

  [[nodiscard]] Vec3 pose_of(Entity crate) const {
    const b2Body& body = *bodies_.at(crate);
    return {body.GetPosition().x, body.GetPosition().y, body.GetAngle()};
  }

 private:
  void start(const std::vector<Call>& calls) {
    world_ = std::make_unique<b2World>(b2Vec2(0, -9.81F));
    bodies_.clear();
    calls_.clear();
    const b2BodyDef ground;
    b2EdgeShape edge;
    edge.SetTwoSided({-50, 0}, {50, 0});
    world_->CreateBody(&ground)->CreateFixture(&edge, 0);
    for (const Call& call : calls) {
      make(call);
    }
  }

  void add(const Call& call) {
    b2BodyDef body;
    body.type = b2_dynamicBody;
    body.position = {call.pose.x, call.pose.y};
    body.angle = call.pose.z;
    body.linearVelocity = {call.velocity.x, call.velocity.y};
    body.angularVelocity = call.velocity.z;
    b2PolygonShape box;
    box.SetAsBox(0.5F, 0.5F);
    bodies_[call.crate] = world_->CreateBody(&body);
    bodies_[call.crate]->CreateFixture(&box, 1);
  }

  std::unique_ptr<b2World> world_;
  std::map<Entity, b2Body*> bodies_;
  std::vector<Call> calls_;
};

void drop(Random random, Commands commands) {
  const Entity crate = commands.create(Crate{}, Position{{random.uniform(-2, 2), 6, 0}}, Rotation{},
                                       Appearance{Shape::cube, {200, 150, 80}, 1});
  commands.after(10).destroy(crate);
}

void step(Changes<Crate> crates, Lookup<Position> positions, Resource<Engine> engine,
          const Time& time) {
  for (const Entity crate : crates.removed) {
    engine->make({Verb::remove, crate});
  }
  for (const Entity crate : crates.added) {
    engine->make({Verb::add, crate, *positions.find(crate)});
  }
  engine->make({.seconds = time.dt});
  if (time.tick % 60 == 0) {
    engine->forget_history();
  }
}

// It only reads the engine, so it runs on all threads.
void follow(Entity crate, With<Crate>, Position& position, Rotation& rotation,
            Resource<const Engine> engine) {
  const Vec3 pose = engine->pose_of(crate);
  position = {{pose.x, pose.y, 0}};
  rotation = {axis_angle({0, 0, 1}, wrap_angle(pose.z))};
}

void install(Module& module) {
  module.system<drop>("drop").every(10);
  module.system<step>("step");
  module.system<follow>("follow");
}

}  // namespace

int main(int argc, char** argv) {
  return server_main(argc, argv,
                     {.name = "crates",
                      .modules = {{"crates", install}},
                      .scenes = {{"crates", R"(modules = ["crates"])"}}});
}
