"""`orrery-server new`, and the tutorial that starts from it. .ci/tutorial builds both projects."""

import os
import resource
import subprocess

from harness import BUILD, PATIENCE
from operations.site import SiteCase
from product.follow_tutorial import PAGE, follow

SKELETON = PAGE.parents[1] / "server/skeleton"


def files_of(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


class NewProject(SiteCase):
    def new(self, name, code=0):
        return self.run_program("orrery-server", "new", "--", name, code=code)

    def test_a_project_is_the_skeleton_with_its_name_filled_in(self):
        names = {"my-game": "my-game", "MyGame": "mygame", "2d": "2d", "class": "class",
                 "a_-b": "a--b", "my-image": "my-image", "orrery2": "orrery2", "x" * 64: "x" * 64}
        for name, image in names.items():
            with self.subTest(name):
                self.assertIn(f"  cd {name}\n", self.new(name).stdout)
                self.assertEqual(files_of(self.folder / name), {
                    file: text.replace("my-image", "\0").replace("my-game", name)
                              .replace("\0", image)
                    for file, text in files_of(SKELETON).items()})
        self.assertCountEqual(os.listdir(self.folder), names)

    def test_a_name_that_cannot_work_is_refused_with_the_reason(self):
        reasons = {"1 to 64": ["", "x" * 65],
                   "a path": ["games/pong", "pong/", "../pong", str(self.folder / "pong"), "."],
                   "use A-Z": ["my game", "-x", "x_", "a.b", "é", 'a"b', "a;b", "a\nb"],
                   "Orrery's own": ["orrery", "Orrery", "orrery-server", "orrery_ecs"],
                   "CMake keeps": ["test", "all", "install", "CMakeFiles"]}
        for reason, names in reasons.items():
            for name in names:
                with self.subTest(name):
                    self.assertIn(reason, self.new(name, code=2).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_nothing_that_exists_is_touched(self):
        self.write("file", "mine")
        self.write("full/game.cpp", "mine")
        (self.folder / "empty").mkdir()
        (self.folder / "link").symlink_to("empty")
        (self.folder / "dangling").symlink_to("nowhere")
        before = sorted(self.folder.rglob("*"))
        for name in "file", "full", "empty", "link", "dangling":
            with self.subTest(name):
                self.assertIn("exists already", self.new(name, code=2).stderr)
        self.assertEqual(sorted(self.folder.rglob("*")), before)
        self.assertEqual(files_of(self.folder), {"file": "mine"})
        self.assertEqual(files_of(self.folder / "full"), {"game.cpp": "mine"})

    def test_a_write_that_fails_leaves_nothing_behind(self):
        done = subprocess.run(
            [BUILD / "bin/orrery-server", "new", "pong"], cwd=self.folder, text=True,
            capture_output=True, timeout=PATIENCE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write the project pong here: File too large", done.stderr)
        self.assertEqual(os.listdir(self.folder), [])


class TutorialPage(SiteCase):
    maxDiff = None

    def test_following_the_page_gives_the_finished_project(self):
        self.run_program("orrery-server", "new", "maze")
        follow(self.folder / "maze")
        made, finished = files_of(self.folder / "maze"), files_of(PAGE.with_suffix(""))
        self.assertCountEqual(made, finished)
        for name, text in finished.items():
            self.assertEqual(made[name], text, name)
