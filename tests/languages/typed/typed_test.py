"""The `schema` command, and the code that it writes: it builds, plays, and refuses mistakes.

Each language's compiler also gets the types of every shipped scene.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, PATIENCE, ROOT, WITH_SECRET, run
from operations.site import SiteCase
from orrery import Client
from stand_in import Follower

HERE = Path(__file__).parent
MUSEUM = "test-museum-server"
LANGUAGES = "cpp", "csharp", "typescript", "python"
# The types do not depend on these, and the scenes load sooner.
FEW = {"heroes": ["targets=1"], "rotation": ["cubes=1"], "swarm": ["movers=1"],
       "pile": ["bodies=1"], "crowd": ["agents=1"]}
# What one edition has and the other lacks, which a reload and a move may lose.
DROPS = [f"--drop={name}"
         for name in """Aim Antique Awkward Box<'"'> Clearance Guest Kinds Meal Steer""".split()]
RELOADED = "not reloaded|(?s:listening for clients.*listening for clients)"


def edition(name: str) -> str:
    return f"modules = ['{name}']\nentities.hall.Edition = {{}}\n"


class TypedCase(SiteCase):
    def schema(self, *arguments, program=MUSEUM, code=0):
        return self.run_program(program, "schema", *arguments, code=code)

    def generate_shipped(self, language: str, suffix: str) -> list[str]:
        scenes = re.findall(r"(?m)^([\w-]+)(?: \(default\))?:", run("orrery-server", "scenes"))
        self.assertIn("skirmish", scenes)
        names = [f"scene_{scene.replace('-', '_')}" for scene in scenes]
        for scene, name in zip(scenes, names):
            flags = ["--namespace", name] if language in ("cpp", "csharp") else []
            flags += [f"--set={setting}" for setting in FEW.get(scene, [])]
            self.schema(scene, "--language", language, "-o", name + suffix, *flags,
                        program="orrery-server")
        return [name + suffix for name in names]

    def copy(self, *names: str) -> None:
        for name in names:
            shutil.copy(HERE / name, self.folder)

    def tool(self, *command, **environment) -> str:
        return subprocess.run(command, cwd=self.folder, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=2 * PATIENCE,
                              env=os.environ | environment).stdout

    def assert_refuses_only_the_mistakes(self, name: str, output: str, complaint: str) -> None:
        """`complaint` finds the file and the line of each error and warning."""
        lines = enumerate((HERE / name).read_text().splitlines(), 1)
        marked = {(name, str(number)) for number, line in lines if line.endswith(" wrong")}
        self.assertEqual(set(re.findall(complaint, output, re.MULTILINE)), marked, output)

    def assert_plays(self, *program) -> None:
        scene = self.write("museum.toml", edition("first"))
        site = self.start(scene, "--watch", "--anonymous", "player", *DROPS, program=MUSEUM,
                          env=WITH_SECRET | {"TMPDIR": str(self.folder)})
        site.add("annex", scene="first")
        token = run(MUSEUM, "token", "--role", "service", env=WITH_SECRET).strip()
        with Follower(list(program), site.address, token=token) as visitor:
            self.assertEqual(visitor.said(), "played edition 1 after 0 moves")
            self.write("museum.toml", edition("second"))
            self.assertNotIn("not reloaded", site.await_log(RELOADED)[0], site.log())
            self.assertEqual(visitor.said(), "played edition 2 after 0 moves")
            self.assertEqual(visitor.said(), "played edition 1 after 1 moves")


class SchemaCommand(TypedCase):
    def test_it_has_all_that_a_client_is_told_of_but_the_claims(self):
        site = self.start("second", program=MUSEUM)
        with Client(site.address) as client:
            told = {each.name for each in [*client.server.components, *client.server.structs]}
        code = self.schema("second", "--language", "python").stdout
        written = {json.loads(name) for name in re.findall(r"(?m)^    _name = (.*)$", code)}
        self.assertEqual(told ^ written, {"Clearance"})
        for language in LANGUAGES:
            code = self.schema("second", "--language", language).stdout
            self.assertNotRegex(code, "(?i)clearance|secret")

    def test_a_file_has_what_is_printed_and_is_rewritten_only_if_it_differs(self):
        def write(scene, *flags):
            said = self.schema(scene, "--language", "cpp", "--output", "game.hpp", *flags).stdout
            status = file.stat()
            return said, (status.st_ino, status.st_mtime_ns)

        file = self.folder / "game.hpp"
        (self.folder / "game.hpp.tmp").write_text("the user's own")
        said, first = write("second")
        self.assertRegex(said, r"^game.hpp: \d+ types\n$")
        self.assertEqual(file.read_text(), self.schema("second", "--language", "cpp").stdout)
        self.assertIn("museum-server schema second --language cpp\n", file.read_text())
        self.assertEqual(write("second", "--seed", "9"), (said[:-1] + ", unchanged\n", first))
        self.assertNotEqual(write("first")[1], first)
        self.assertEqual(sorted(os.listdir(self.folder)), ["game.hpp", "game.hpp.tmp"])

    def test_a_scene_name_stays_in_its_comment(self):
        scene = self.write("a\nimport os #coding: x \\.toml", edition("first"))
        self.assertIn(" schema a_import_os__coding__x__.toml --language python\n",
                      self.schema(scene, "--language", "python").stdout)

    def test_a_mistake_is_explained_and_leaves_the_file_alone(self):
        self.write("kept", "as it was")
        self.write("own.toml", edition("first"))
        for arguments, explanation in {
            "first": "--language is required",
            "first --language rust": "rust not in {cpp,csharp,typescript,python}",
            "nowhere --language cpp": "nowhere",
            "huge --language cpp": "Huge has 257 fields on the wire",
            "first --language python --namespace game": "only for cpp and csharp",
            "first --language cpp --namespace a.b": "expected a name such as my_game::net",
            "first --language cpp --namespace a::": "expected a name",
            "first --language cpp --namespace a{}": "expected a name",
            "first --language cpp --namespace a::class": "class is taken in C++",
            f"first --language cpp --namespace {'a' * 257}": "at most 256 bytes",
            "first --language csharp --namespace A.event": "event is taken in C#",
            "first --language cpp -o no/folder": "its folder does not exist",
            "first --language cpp -o .": "must be an ordinary file",
            "own.toml --language cpp -o own.toml": "that is the scene itself",
        }.items():
            with self.subTest(arguments):
                done = self.schema("-o", "kept", *arguments.split(), code=2)
                self.assertIn(explanation, done.stderr)
                self.assertEqual((done.stdout, (self.folder / "kept").read_text()),
                                 ("", "as it was"))


class TypedCppPlays(TypedCase):
    def test_it_plays_across_a_reload_and_a_move(self):
        self.assert_plays(BUILD / "bin/test-cpp-visitor")


class TypedCppCompiles(TypedCase):
    def test_only_the_mistakes_fail_to_compile(self):
        self.schema("second", "--language", "cpp", "-o", "museum.hpp")
        self.copy("mistakes.cpp")
        output = self.tool(
            os.environ.get("CXX", "c++"), "-std=gnu++20", "-fsyntax-only", "-Wall", "-Wextra",
            "-Wpedantic", "-Wconversion", "-Wshadow", f"-I{ROOT}/clients/library/include",
            f"-I{ROOT}/protocol/include", "mistakes.cpp",
            *(f"-include{name}" for name in self.generate_shipped("cpp", ".hpp")), LC_ALL="C")
        self.assert_refuses_only_the_mistakes("mistakes.cpp", output,
                                              r"^(\S+?):(\d+):\d+: (?:fatal error|error|warning)")


class TypedCSharp(TypedCase):
    def test_it_plays_and_only_the_mistakes_fail_to_compile(self):
        self.schema("second", "--language", "csharp", "--namespace", "Museum.Net", "-o", "Game.cs")
        self.copy("Visitor.cs", "Mistakes.cs")
        shutil.copy(BUILD / "tests/languages/Orrery.Client.dll", self.folder)
        mcs = "mcs", "-debug", "-warn:4", "-codepage:utf8", "-r:Orrery.Client.dll", "Game.cs"
        shipped = self.generate_shipped("csharp", ".cs")
        self.assertEqual(self.tool(*mcs, "-out:Visitor.exe", "Visitor.cs", *shipped), "")
        self.assert_refuses_only_the_mistakes(
            "Mistakes.cs", self.tool(*mcs, "-target:library", "Mistakes.cs"),
            r"^(\S+?)\((\d+),\d+\): (?:error|warning)")
        self.assert_plays("mono", "--debug", self.folder / "Visitor.exe")


class TypedPython(TypedCase):
    def test_it_plays_and_only_the_mistakes_fail_the_type_check(self):
        self.schema("second", "--language", "python", "-o", "museum.py")
        self.copy("visitor.py", "mistakes.py")
        shipped = self.generate_shipped("python", ".py")
        output = self.tool(
            sys.executable, "-m", "mypy", "--strict", "--config-file",
            ROOT / "clients/python/pyproject.toml", "--cache-dir", BUILD / "tests/languages/mypy",
            "visitor.py", "mistakes.py", *shipped, MYPYPATH=str(ROOT / "clients/python"),
            PYTHONPATH="")
        self.assert_refuses_only_the_mistakes("mistakes.py", output, r"^(\S+?):(\d+): error")
        imports = ", ".join(name.removesuffix(".py") for name in shipped)
        python = sys.executable, "-B", "-W", "error"
        self.assertEqual(self.tool(*python, "-c", f"import {imports}"), "")
        self.assert_plays(*python, self.folder / "visitor.py")


class TypedTypeScript(TypedCase):
    def test_it_plays_and_only_the_mistakes_fail_to_compile(self):
        self.schema("second", "--language", "typescript", "-o", "museum.ts")
        self.copy("visitor.ts", "mistakes.ts")
        self.write("tsconfig.json", json.dumps({
            "extends": str(ROOT / "tsconfig.json"),
            "compilerOptions": {"typeRoots": [str(ROOT / "node_modules/@types")]},
            "include": ["visitor.ts", "mistakes.ts", *self.generate_shipped("typescript", ".ts")]}))
        tools = ROOT / "node_modules/.bin"
        self.assert_refuses_only_the_mistakes("mistakes.ts", self.tool(tools / "tsc"),
                                              r"^(\S+?)\((\d+),\d+\): error")
        self.assertEqual(self.tool(tools / "esbuild", "visitor.ts", "--bundle", "--platform=node",
                                   "--format=esm", "--log-level=warning", "--outfile=visitor.mjs"),
                         "")
        self.assert_plays("node", self.folder / "visitor.mjs")
