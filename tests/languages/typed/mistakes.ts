// The compiler must refuse each line that is marked, and no other.
import { type Client, type Entity, type Player, typed } from '@orrery/client';

import { Go, Guest, Kinds, Meal, Report, Steer } from './museum';

export function mistakes(client: Client, player: Player, entity: Entity, kinds: Kinds): unknown[] {
  return [
    kinds.points[1].x,
    typed.send(player, Kinds, { points: [{ x: 1 }], mood: 'wild' }),
    kinds.points[1].w, // wrong
    typed.input(client, Steer, { x: 1, y: 1 }), // wrong
    typed.send(player, Kinds, { points: [{ x: 1, w: 1 }] }), // wrong
    typed.join(client, Guest, { name: 3 }), // wrong
    typed.send(player, Kinds, { mood: 'sleepy' }), // wrong
    typed.get(entity, Go), // wrong
    typed.send(player, Steer), // wrong
    typed.send(player, Report), // wrong
    typed.input(client, Go, {}), // wrong
    typed.get(entity, Guest)?.nmae, // wrong
    typed.get(entity, Meal)?.food, // wrong
    [...typed.each(client.replica, Guest, Steer)][0][2].name, // wrong
  ];
}
