"""The Unity package's archive has what Unity's package manager needs."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path, PurePosixPath

from harness import ROOT


def pack(version: str) -> dict[str, str]:
    """With text in place of the native libraries."""
    with tempfile.TemporaryDirectory() as folder:
        for library in "linux-x64/native/liborrery.so", "win-x64/native/orrery.dll":
            Path(folder, "runtimes", library).parent.mkdir(parents=True)
            Path(folder, "runtimes", library).write_text(version)
        subprocess.run([sys.executable, ROOT / "clients/unity/pack.py", version, folder, folder],
                       check=True)
        with tarfile.open(f"{folder}/org.orrery.client-{version}.tgz") as archive:
            return {member.name.removeprefix("package/"):
                    archive.extractfile(member).read().decode() for member in archive}


class UnityPackage(unittest.TestCase):
    def setUp(self):
        self.files = pack("1.2.3")
        self.metas = {name: text for name, text in self.files.items() if name.endswith(".meta")}

    def test_it_has_the_client_and_the_sample_that_its_manifest_names(self):
        manifest = json.loads(self.files["package.json"])
        self.assertEqual(manifest["version"], "1.2.3")
        self.assertIn(manifest["samples"][0]["path"] + "/HeroesGame.cs", self.files)
        for source in (ROOT / "clients/csharp").glob("*.cs"):
            self.assertEqual(self.files[f"Runtime/Client/{source.name}"], source.read_text("utf-8"))

    def test_every_file_and_folder_has_a_guid_of_its_own(self):
        assets = {PurePosixPath(name) for name in self.files.keys() - self.metas.keys()}
        assets |= {folder for asset in assets for folder in asset.parents}
        self.assertCountEqual(
            self.metas, [f"{asset}.meta" for asset in assets if asset.name not in ("", "Samples~")])
        guids = {re.search(r"(?m)^guid: ([0-9a-f]{32})$", text)[1] for text in self.metas.values()}
        self.assertEqual(len(guids), len(self.metas))

    def test_the_guids_that_scenes_refer_to_never_change(self):
        self.assertLessEqual(self.metas.items(), pack("2.0.0").items())
        self.assertIn("4e9c301f767de331101974fc1c36abb2",
                      self.metas["Runtime/Unity/OrreryConnection.cs.meta"])
        self.assertIn("6c78346ffc6c50aaf99648100ccab1a9",
                      self.metas["Runtime/Unity/OrreryEntities.cs.meta"])

    def test_each_library_is_only_for_its_own_platform(self):
        for library, player, system in (("linux-x64/liborrery.so", "Linux64", "Linux"),
                                        ("win-x64/orrery.dll", "Win64", "Windows")):
            meta = self.metas[f"Plugins/{library}.meta"]
            self.assertEqual(re.findall(r"(\w+)\n +second:\n +enabled: 1", meta),
                             ["Editor", player])
            self.assertIn(f"OS: {system}\n", meta)
