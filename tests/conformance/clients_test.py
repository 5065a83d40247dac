"""Runs the suite on each client."""

import os
import sys
import unittest
from pathlib import Path

from conformance.suite import Conforms
from harness import BUILD


class CppConforms(Conforms, unittest.TestCase):
    command = [BUILD / "bin/test-cpp-driver"]


class CConforms(Conforms, unittest.TestCase):
    command = [BUILD / "bin/test-c-driver"]


class CSharpConforms(Conforms, unittest.TestCase):
    command = ["mono", BUILD / "tests/conformance/driver.exe"]
    env = {"LD_LIBRARY_PATH": str(BUILD / "lib"), "MONO_PATH": str(BUILD / "tests/languages")}


class PythonConforms(Conforms, unittest.TestCase):
    command = [sys.executable, "-B", Path(__file__).with_name("driver.py")]


class TypeScriptConforms(Conforms, unittest.TestCase):
    command = ["node", BUILD / "tests/conformance/driver.mjs"]


class GivenDriverConforms(Conforms, unittest.TestCase):
    """For `run`. Its command has a word on each line."""

    command = os.environ.get("ORRERY_DRIVER", "").split("\n")
