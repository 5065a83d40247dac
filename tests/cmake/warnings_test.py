"""ORRERY_WERROR fails a build that warns, also when the object comes from the cache."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(warned CXX)
include("{ROOT}/server/cmake/toolchain.cmake")
add_compile_options(-Wall)
add_library(careful OBJECT careful.cpp)
add_library(careless OBJECT careless.cpp)
"""


class Warnings(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        (self.folder / "careful.cpp").write_text("void f() {}\n")
        (self.folder / "careless.cpp").write_text("void f() { int forgotten; }\n")

    def cmake(self, *arguments):
        return subprocess.run(["cmake", *arguments], cwd=self.folder, text=True,
                              capture_output=True,
                              env=os.environ | {"CCACHE_DIR": str(self.folder / "cache")})

    def test_what_a_lenient_build_let_pass_fails_a_strict_one(self):
        self.cmake("-G", "Ninja", "-B", "build")
        self.assertEqual(self.cmake("--build", "build").returncode, 0)

        self.cmake("-B", "build", "-DORRERY_WERROR=ON")
        self.assertEqual(self.cmake("--build", "build", "--target", "careful").returncode, 0)
        for _ in range(2):
            result = self.cmake("--build", "build", "--target", "careless")
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("forgotten", result.stdout)
