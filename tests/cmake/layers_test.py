"""The build refuses an include that runs against the layers."""

import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(layered NONE)
include("{ROOT}/server/cmake/layers.cmake")
add_custom_target(library ALL)
orrery_layers(library src low left|right high)
"""


class Layers(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.write("low/a.hpp", "#include <vector>\n#include <orrery/world.hpp>\n")
        self.write("left/b.hpp", '#include "low/a.hpp"\n')
        self.write("right/c.hpp", '#include "low/a.hpp"\n')
        self.write("high/d.hpp", '#include "left/b.hpp"\n#include "right/c.hpp"\n')
        self.write("high/d.cpp", '#include "d.hpp"\n')
        subprocess.run(["cmake", "-G", "Ninja", "-B", "build"], cwd=self.folder, check=True,
                       capture_output=True)
        self.assertEqual(self.build().returncode, 0)

    def write(self, name, text):
        path = self.folder / "src" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def build(self):
        return subprocess.run(["cmake", "--build", "build"], cwd=self.folder, text=True,
                              capture_output=True)

    def assert_refused(self, *faults):
        # The second time shows that a failed check is not taken for done.
        for _ in range(2):
            result = self.build()
            self.assertNotEqual(result.returncode, 0)
            for fault in faults:
                self.assertIn(fault, " ".join(result.stdout.split()))

    def test_a_higher_layer_is_refused_however_it_is_spelt(self):
        self.write("low/quoted.cpp", '#include "high/d.hpp"\n')
        self.write("low/angled.cpp", "  #  include <high/d.hpp>\n")
        self.write("low/relative.cpp", '#include "../high/d.hpp"\n')
        self.assert_refused(*(f"low/{name}.cpp includes high/d.hpp, but low may include only: low."
                              for name in ("quoted", "angled", "relative")))

    def test_layers_side_by_side_may_not_include_each_other(self):
        self.write("left/e.cpp", '#include "right/c.hpp"\n')
        self.write("right/f.cpp", '#include "left/b.hpp"\n')
        self.assert_refused("left/e.cpp includes right/c.hpp", "right/f.cpp includes left/b.hpp")

    def test_a_file_in_no_layer_is_refused(self):
        self.write("loose.cpp", "")
        self.write("other/g.hpp", "")
        self.assert_refused("loose.cpp is in no layer", "other/g.hpp is in no layer")

    def test_a_file_that_is_only_moved_is_checked_again(self):
        (self.folder / "src/high/d.hpp").rename(self.folder / "src/low/d.hpp")
        self.assert_refused("low/d.hpp includes left/b.hpp")
