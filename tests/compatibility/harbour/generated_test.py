"""Users commit what `orrery-server schema` writes, so it must go on working with later libraries.

The files in generated/ were written for the scene `heroes`. Their names keep formatters away.
"""

import os
import re
import shutil
import sys

from harbour_case import BUILD, HERE, HarbourCase

ROOT = HERE.parents[2]
SERVER = BUILD / "bin/orrery-server"

CPP = """
#include "game.hpp"
using namespace orrery::client;
bool play(Client& client, const orrery::protocol::Struct& event) {
  const Options options{.join = typed::join(game::Name{.name = "Ann"})};
  typed::send(client, game::PlaceTarget{.x = 3, .z = 4});
  typed::pace_input(client, game::Steer{.x = 1});
  typed::each<game::Position, game::Hero>(client.replica(),
                                          [](EntityView, game::Position, game::Hero) {});
  return typed::event<game::Took>(event) &&
         typed::get<game::Score>(client.replica(), client.entity());
}
"""
CSHARP = """
using Game;
using Orrery;
static class Play {
  static void Main(string[] words) {
    var client = new Client(words[0], new Options { Join = new Name { Name_ = "Ann" }.ToStruct() });
    client.On<Took>((tick, took) => {});
    client.Send(new PlaceTarget { X = 3, Z = 4 });
    client.PaceInput(new Steer { X = 1 });
    Name name;
    while (!client.Replica.TryGet(client.Entity, out name)) client.Poll();
    System.Console.WriteLine(name.Name_);
  }
}
"""
TYPESCRIPT = """
import { Client, typed } from '@orrery/client';
import { tcp } from '@orrery/client/node';
import * as game from './game.js';
const client = new Client(tcp('127.0.0.1', Number(process.argv[2].split(':')[1])));
const player = await typed.join(client, game.Name, { name: 'Ann' });
await typed.send(player, game.PlaceTarget, { x: 3, z: 4 });
player.paceInput(typed.input(client, game.Steer, { x: 1 }));
const own = () => typed.get(client.replica?.find(player.entity), game.Name);
while (!own()) await new Promise((done) => setTimeout(done, 10));
console.log(own()?.name);
client.close();
"""
PYTHON = """
import sys
from orrery import Client, typed
import game
with Client(sys.argv[1], join=typed.join(game.Name(name="Ann"))) as client:
    typed.send(client, game.PlaceTarget(x=3, z=4))
    client.pace_input(typed.inputs(client, game.Steer(x=1)))
    names = lambda: [own.name for entity, own in typed.each(client.replica, game.Name)
                     if entity.id == client.entity]
    client.wait(names)
    print(*names())
"""


class CompatibleGeneratedCode(HarbourCase):
    def write(self, suffix, program):
        shutil.copy(HERE / f"generated/game.{suffix}.txt", self.folder / f"game.{suffix}")
        (self.folder / f"play.{suffix}").write_text(program)

    def assert_plays(self, *command, **options):
        self.serve("heroes", "--set", "targets=10", program=SERVER, queues=())
        self.assertEqual(self.output(*command, self.address, **options), "Ann\n")

    def test_the_commands_that_write_code_have_their_flags(self):
        flags = re.findall(r"--([a-z-]+)", self.output(SERVER, "schema", "--help"))
        self.assert_has(flags, "language namespace output")
        self.output(SERVER, "new", "my-game")
        self.assertTrue((self.folder / "my-game/CMakeLists.txt").is_file())

    def test_cpp(self):
        self.write("hpp", CPP)
        self.output("c++", "-std=c++20", "-fsyntax-only", "-x", "c++", "play.hpp",
                    f"-I{ROOT}/clients/library/include", f"-I{ROOT}/protocol/include")

    def test_csharp(self):
        self.write("cs", CSHARP)
        self.output("mcs", "-out:play.exe", "play.cs", "game.cs", *ROOT.glob("clients/csharp/*.cs"))
        self.assert_plays("mono", "play.exe", env=os.environ | {"LD_LIBRARY_PATH": BUILD / "lib"})

    def test_typescript(self):
        self.write("ts", TYPESCRIPT)
        self.output(ROOT / "node_modules/.bin/esbuild", "play.ts", "--bundle", "--platform=node",
                    "--format=esm", "--outfile=play.mjs", f"--tsconfig={ROOT}/tsconfig.json")
        self.assert_plays("node", "play.mjs")

    def test_python(self):
        self.write("py", PYTHON)
        self.assert_plays(sys.executable, "-B", "play.py")
