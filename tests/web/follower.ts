// A player that prints what becomes of it, as tests/languages/follower.py says.
import { readFileSync } from 'node:fs';

import { Client, WHOLE_WORLD } from '@orrery/client';
import { tcp, tls } from '@orrery/client/node';

function follow(address: string, given: Record<string, string | undefined>): void {
  const [host, port] = address.split(':');
  const { ca_file, hat, send, party_size, is_private } = given;
  const commands = send?.split(',') ?? [];
  let waiting = 0;
  let moves: number | undefined;
  const client: Client = new Client(
    ca_file ? tls(host, Number(port), readFileSync(ca_file, 'utf8')) : tcp(host, Number(port)),
    {
      ...given,
      partySize: Number(party_size ?? 0),
      isPrivate: !!is_private,
      onWaiting(queue) {
        if (queue.waiting === waiting) return;
        waiting = queue.waiting;
        console.log(`waiting ${waiting} of ${queue.needed} ${client.code}`);
      },
      onAdmitted(player) {
        if (client.moves === moves) return;
        const about = (id: bigint) => ({ x: 0, z: 0, width: 9, depth: 9, follow: id });
        if (moves === undefined) client.setViews([WHOLE_WORLD, about(player.entity), about(999n)]);
        moves = client.moves;
        console.log(`in '${client.world}' as ${player.entity} after ${moves} moves`);
        const [name, field, text] = commands.shift()?.split(':') ?? [];
        if (name)
          player.command(name, field ? { [field]: text } : {}).then(
            ({ sequence }) => console.log(`answer ${sequence}`),
            () => {},
          );
      },
      onState(state, error) {
        if (state !== 'closed') return;
        // An answer that came just before the goodbye is told first.
        setImmediate(() => {
          const { finished } = client;
          console.log(finished !== undefined ? `finished ${finished}` : `error ${error?.message}`);
        });
      },
    },
  );
  client.join(hat ? { hat: Number(hat) } : {}).catch(() => {});
}

const [address, ...words] = process.argv.slice(2);
try {
  follow(address, Object.fromEntries(words.map((word) => word.split('=', 2) as [string, string])));
} catch (error) {
  console.log(`error ${(error as Error).message}`);
}
