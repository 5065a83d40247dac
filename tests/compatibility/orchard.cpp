#include "orchard.hpp"

namespace orchard {
namespace {

struct Almanac {
  static constexpr std::string_view asset = "almanac";
  explicit Almanac(std::span<const std::byte> bytes) : pages(bytes.size()) {}
  std::size_t pages;
};

struct Sapling {
  float centimetres = 0;
};
ORRERY_STRUCT(Sapling, field(centimetres));

struct Nursery {
  Entity prefab;
};
ORRERY_STRUCT(Nursery, field(prefab));

Tree plant(const Sapling& sapling) { return {.height = sapling.centimetres / 100}; }

void stock(const Nursery& nursery, Baker& baker) {
  baker.will_spawn(nursery.prefab, 2);
  baker.add(Basket{2});
  baker.append(GrantedView{.width = 1, .depth = 1, .follow = {}});
}

void arrive(Entity player, const Picker& picker, Seat& seat, With<Player, Joining>,
            const Time& time, Commands commands) {
  if (picker.name == "wasp") {
    commands.add(player, Kick{"no wasps"});
  }
  seat.teams = Teams{1};
  commands.add<Position>(player);
  commands.add<Basket>(player);
  commands.add(player, Teleport{time.tick});
  commands.add(player, ViewLimit{.side = 500, .anchor = player, .reach = 100, .fastest_tier = 0});
}

void stride(Position& position, const Stride& input) { position.x += input.x; }

void depart(Entity /*player*/, With<Leaving>, Events<Picked> events) {
  events.to_all({});
  events.to_teams(Teams{1}, {});
  events.to_area({}, {});
  events.to_area({}, Teams{1}, {});
  events.to_outbox({});
}

Answer pick(const Pick& order, Sender sender, World& world, Events<Picked> events) {
  if (!world.has<Tree>(order.tree)) {
    return Answer::reject("that is no tree");
  }
  world.set(sender, Basket{world.get<Basket>(sender).fruits + 1});
  events.to(sender, {world.get<Tree>(order.tree).fruit});
  return Answer::accept(world.create(Owner{sender, 1}, Audience{1}));
}

Answer survey(const Survey& report, Data data, Keys keys, Asset<Almanac> almanac, Random random,
              World& world) {
  const Entity known = keys.find(report.key.view());
  const Entity entity = known ? known : world.create(ExternalKey{report.key});
  world.add(entity, Basket{static_cast<int>(data.size() + almanac->pages + random.below(1))});
  return Answer::accept(entity);
}

void install(Module& module) {
  module.baker<plant>();
  module.baker<stock>();
  module.components<Basket, Appearance>();
  module.system<arrive>("arrive");
  module.system<stride>("stride");
  module.system<depart>("depart");
  accept_join<Picker>(module);
  accept_claims<Permit>(module);
  accept_input<Stride>(module);
  accept_command<pick>(module);
  accept_service_command<survey>(module);
  migrate<plant>(module);
}

}  // namespace

Application application() {
  return {.name = "orchard",
          .version = "1",
          .modules = {NamedModule{"orchard", install}},
          .scenes = {BuiltInScene{"shed", "entities.ladder = { Basket = { fruits = 7 } }"}}};
}

}  // namespace orchard
