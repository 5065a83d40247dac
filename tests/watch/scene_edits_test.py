"""What an edit of the scene does to the entities that are there."""

from operations.site import until
from watch.watched import MODULES, WatchCase, version


class SceneEdits(WatchCase):
    def begin(self, text):
        self.watch(self.write("yard.toml", MODULES + text))

    def edit(self, text):
        return self.reload("yard.toml", MODULES + text)

    def play(self, entity, changes):
        """Stands for what the game does meanwhile."""
        self.site.must(f"PATCH /api/entities/{entity}", changes)

    def test_only_the_fields_that_were_edited_are_written(self):
        wall = "[entities.wall]\nStats = {{ speed = {}, health = 5 }}\nPosition = [{}, 0, 0]"
        self.begin(wall.format(1, 10))
        [key] = self.entities()
        self.play(key, {"Stats": {"health": 2}, "Position": {"z": 3}, "enabled": {"Stats": False}})
        self.assertIn("1 entities changed, 0 created and 0 destroyed",
                      self.edit(wall.format(8, 12)))
        entity = self.site.must(f"GET /api/entities/{key}")
        self.assertEqual(entity["Stats"], {"speed": 8, "health": 2, "rival": None})
        self.assertEqual(entity["Position"], {"x": 12, "y": 0, "z": 3})
        self.assertEqual(entity["disabled"], ["Stats"])

    def test_entities_are_known_by_their_names_through_any_number_of_edits(self):
        def by_speed():
            return {entity["Stats"]["speed"]: key for key, entity in self.entities().items()}

        self.begin("""entities.a = { Stats.speed = 1, Crown = {} }
                      entities.b.Stats.speed = 2
                      entities.c.Stats.speed = 3""")
        first = by_speed()
        self.site.must(f"DELETE /api/entities/{first[3]}")
        self.edit("""entities.new = { Stats = { speed = 9, rival = "a" }, Crown = {} }
                     entities.c.Stats.speed = 30
                     entities.a.Stats.speed = 1""")
        second = by_speed()
        self.assertEqual((second.keys(), second[1]), ({1, 9}, first[1]))
        self.assertEqual(self.entities()[second[9]]["Stats"]["rival"], first[1])
        self.assertEqual(list(self.entities("Crown")), [second[9]])
        self.edit("""entities.a.Stats = { speed = 10, rival = "new" }
                     entities.new.Stats.speed = 90""")
        self.assertEqual(by_speed(), {10: first[1], 90: second[9]})
        self.assertEqual(self.entities()[first[1]]["Stats"]["rival"], second[9])

    def test_a_prefabs_edit_reaches_its_own_copies_where_they_are(self):
        herd = """prefabs.red.Stats.speed = {}
                  prefabs.blue.Stats.speed = 1
                  entities.leader.prefab = "red"
                  spawners = [{{ prefab = "red", count = 2, circle.radius = 5 }},
                              {{ prefab = "blue", count = 1 }}]"""
        self.begin(herd.format(1))
        keys = list(self.entities())
        moved = next(iter(self.entities("Position")))
        self.play(moved, {"Position": {"y": 40}})
        self.edit(herd.format(6))
        self.assertEqual(self.speeds(), [1, 6, 6, 6])
        self.assertEqual(list(self.entities()), keys)
        self.assertEqual(self.entities()[moved]["Position"]["y"], 40)

    def test_a_spawner_starts_again_if_its_layout_or_its_prefabs_children_change(self):
        mills = """prefabs.mill = {{ Position = {{}}, children.blade.Stats.speed = {} }}
                   spawners = [{{ prefab = "mill", count = {} }}]"""
        self.begin(mills.format(1, 2))
        self.edit(mills.format(1, 3))
        self.assertEqual(self.speeds(), [1, 1, 1])
        self.edit(mills.format(2, 3))
        self.assertEqual(self.speeds(), [2, 2, 2])
        self.edit("")
        self.assertEqual(self.site.must("GET /api/status")["entities"], 0)

    def test_a_sub_scene_is_loaded_again_if_it_only_names_another_entity_around_it(self):
        post = 'entities.post.Stats = {{ speed = 3, rival = "{}" }}'
        self.write("inner.toml", post.format("a"))
        self.begin("""entities = { a.Stats.speed = 1, b.Stats.speed = 2 }
                      scenes.inner.file = "inner.toml" """)
        self.reload("inner.toml", post.format("b"))
        by_speed = {entity["Stats"]["speed"]: entity for entity in self.entities().values()}
        self.assertEqual(by_speed[3]["Stats"]["rival"], by_speed[2]["id"])

    def test_a_cache_is_built_from_the_world_as_the_edits_leave_it(self):
        self.begin("entities.a = { Stats = {}, Clerk = {} }")
        [key] = self.entities()
        self.edit("entities = { a = { Stats = {}, Clerk = {} }, b.Stats = {} }")
        until("a count of two",
              lambda: self.site.must(f"GET /api/entities/{key}")["Clerk"]["counted"] == 2)

    def test_the_log_says_so_if_the_world_was_started_with_no_watching(self):
        self.replace("tiny", version(1))
        flags = self.write("yard.toml", MODULES + "entities.a.Stats.speed = 1"), "--data-dir", "d"
        self.start(*flags, program=self.folder / "tiny").stop()
        self.watch(*flags)
        self.assertIn("started without --watch", self.edit("entities.a.Stats.speed = 2"))
        self.assertEqual(self.speeds(), [1])


class BodyEdits(WatchCase):
    SCENE = """modules = ["physics"]
        entities.frame = {{ Position = [0, 9, 0], Collider = {{}} }}
        [entities.door]
        Position = [{door}, 1, 0]
        Collider = {{}}
        RigidBody = {{ mass = 1, gravity_scale = 0 }}
        Joint = {{ kind = "hinge", base = "frame", anchor = [-0.5, 0, 0], high = {high} }}
        [entities.knob]
        Position = [{door}, 3, 0]
        Collider = {{}}
        RigidBody = {{ mass = 2, gravity_scale = 0 }}
        Joint.base = "door"
        [entities.doll]
        Position = [20, 0, 20]
        Euler.y = 90
        Scale = [2, 2, 2]
        children.arm = {{ Position = [{arm}, 1, 0], RigidBody = {{ mass = 3, gravity_scale = 0 }} }}
        """

    def setUp(self):
        super().setUp()
        self.watch(self.write("yard.toml", self.SCENE.format(door=3, high=0, arm=1)), "--paused")
        self.door, self.knob, self.arm = sorted(
            bodies := self.entities("RigidBody"), key=lambda key: bodies[key]["RigidBody"]["mass"])
        self.step()

    def step(self):
        for _ in range(20):
            self.site.must("POST /api/step")

    def edit(self, door=3, high=0, arm=1):
        self.reload("yard.toml", self.SCENE.format(door=door, high=high, arm=arm))
        self.step()

    def vector(self, key, component="Position"):
        return [round(part, 2) for part in self.entities("RigidBody")[key][component].values()]

    def swing_the_door(self):
        self.site.must(f"PATCH /api/entities/{self.door}",
                       {"RigidBody": {"angular_impulse": {"y": 2}}})
        self.step()

    def test_a_childs_pose_is_still_in_its_parents_frame(self):
        self.assertEqual(self.vector(self.arm), [20, 2, 18])
        self.edit(arm=2)
        self.assertEqual(self.vector(self.arm), [20, 2, 16])
        self.assertEqual(self.vector(self.arm, "Scale"), [2, 2, 2])

    def test_joined_bodies_stay_where_they_are_moved_to(self):
        self.swing_the_door()
        self.edit(door=8)
        self.assertEqual([self.vector(self.door), self.vector(self.knob)], [[8, 1, 0], [8, 3, 0]])

    def test_another_edit_of_a_joint_leaves_its_bodies_alone(self):
        self.swing_the_door()
        self.edit(high=1)
        self.assertLess(self.vector(self.door)[2], -0.1)

    def bodies(self):
        """Each one's place and what hides it, whatever its id."""
        found = self.site.must("GET /api/entities?with=Collider")["entities"]
        whole = (self.site.must(f"GET /api/entities/{each['id']}") for each in found)
        return sorted(repr([[round(part, 1) + 0.0 for part in one["Position"].values()],
                            one.get("Audience"), "Disabled" in one, "Parent" in one])
                      for one in whole if "Prefab" not in one)

    def test_bodies_end_as_in_a_new_world_of_the_edited_scene(self):
        scene = """modules = ["physics"]
            spawners = [{{ prefab = "lamp", count = 1 }},
                        {{ prefab = "crate", count = 1, parent = "cart" }}]
            entities.space.PhysicsSettings.gravity = [0, 0, 0]
            prefabs.lamp = {{ Position = [0, 20, 0], {body}, Joint.anchor = [0, {x}, 0] }}
            prefabs.crate = {{ Position = [1, 0, 0], {body} }}
            entities.cart = {{ Position = [{x}, 30, 0], {hidden} }}
            entities.doll = {{ Position = [{x}, 40, 0], children.arm = {{ {arm}, {body} }} }}
            entities.spy = {{ Position = [0, 50, 0], {hidden}, children.arm = {{ {arm}, {body} }} }}
            entities.post = {{ Position = [9, 60, 0], children.arm = {{ {arm}, {loose} }} }}
            entities.sign = {{ Position = [0, 70, 0], Collider = {{}}, {sign} }}"""
        shared = {"body": "Collider = {}, RigidBody = {}", "arm": "Position = [1, 0, 0]"}
        self.reload("yard.toml", scene.format(
            **shared, x=2, hidden="Disabled = {}", loose=shared["body"],
            sign="RigidBody.velocity = [5, 0, 0]"))
        self.step()
        edited = scene.format(**shared, x=5, hidden="Audience.teams = 2", loose="Collider = {}",
                              sign="RigidBody = {}, Joint = {}")
        self.reload("yard.toml", edited)
        self.step()
        reloaded = self.bodies()
        self.watch(self.write("new.toml", edited), "--paused")
        self.step()
        self.assertEqual(len(reloaded), 6)
        self.assertEqual(reloaded, self.bodies())
