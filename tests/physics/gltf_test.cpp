// Files as exporters write them, and as they should not be.
#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

using Json = nlohmann::json;

class Gltf : public SandboxTest {
 protected:
  /// The height of the file's mesh at a place, or -1 if it has none there.
  float height_of(const std::string& file, float x, float z) {
    const Entity entity = wall(from_file(ShapeKind::mesh, file));
    const Hit hit = CollisionWorld(world).raycast({{x, 50, z}, -up}, 100);
    world.destroy(entity);
    return hit ? hit.point.y : -1;
  }

  /// What the log says of it, which is nothing if physics takes it.
  static std::string fault_of(const std::string& file, ShapeKind shape = ShapeKind::mesh) {
    Sandbox sandbox;
    sandbox.wall(sandbox.from_file(shape, file));
    sandbox.tick();
    return sandbox.log.empty() ? "" : sandbox.log[0];
  }

  std::string fault_with(const char* pointer, const Json& value) {
    Model changed = square;
    changed.json[Json::json_pointer(pointer)] = value;
    return fault_of(changed.glb());
  }

  Model square{quad({0, 1, 0}, {0, 1, 1}, {1, 1, 1}, {1, 1, 0})};
};

TEST_F(Gltf, NodesMoveTheirMeshesAndTheirChildrensAndOnlyTheDefaultSceneCounts) {
  square.json["nodes"] = Json::parse(R"([
    {"translation": [10, 2, 0], "rotation": [0, 0.70710678, 0, 0.70710678], "scale": [4, 2, 1],
     "children": [1, 2]},
    {"mesh": 0},
    {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 5, 1]},
    {"mesh": 0}, {"name": "a light, with no mesh"}])");
  square.json["scenes"] = Json::parse(R"([{"nodes": [3]}, {"nodes": [0, 4]}])");
  square.json["scene"] = 1;
  EXPECT_NEAR(height_of(square.glb(), 10.5F, -3.5F), 4, 1e-4);
  EXPECT_NEAR(height_of(square.glb(), 15.5F, 3.5F), 10, 1e-4);
  EXPECT_EQ(height_of(square.glb(), 0.5F, 0.5F), -1);
}

TEST_F(Gltf, IndicesOfAnySizeStripsFansStridesAndQuantisedPositionsAreRead) {
  const std::vector<Vec3> corners{{0, 1, 0}, {0, 1, 1}, {1, 1, 0}, {1, 1, 1}};
  std::vector<Model> models(6, Model(corners));
  models[0].primitive()["indices"] =
      models[0].add(std::vector<std::uint8_t>{0, 1, 2, 2, 1, 3}, 5121, "SCALAR", 6);
  models[1].primitive()["indices"] =
      models[1].add(std::vector<std::uint32_t>{0, 1, 2, 2, 1, 3}, 5125, "SCALAR", 6);
  models[2].primitive()["indices"] =
      models[2].add(std::vector<std::uint16_t>{1, 0, 2, 3}, 5123, "SCALAR", 4);
  models[2].primitive()["mode"] = 6;
  models[3].primitive()["mode"] = 5;
  models[4].primitive() = {{"mode", 5}};
  models[4].primitive()["attributes"]["POSITION"] = models[4].add(
      std::vector<std::uint8_t>{0, 255, 0, 9, 0, 255, 255, 9, 255, 255, 0, 9, 255, 255, 255, 9},
      5121, "VEC3", 4);
  models[4].json["accessors"][1]["normalized"] = true;
  models[4].json["bufferViews"][1]["byteStride"] = 4;
  models[5].primitive()["mode"] = 1;
  models[5].json["meshes"][0]["primitives"].push_back(models[3].primitive());
  for (const Model& model : models) {
    EXPECT_EQ(height_of(model.glb(), 0.1F, 0.2F), 1) << model.json;
    EXPECT_EQ(height_of(model.glb(), 0.9F, 0.8F), 1) << model.json;
  }
}

TEST_F(Gltf, TextWithItsBufferInsideIsReadAlsoWithAByteOrderMarkAndWithTexturesThatAreNotThere) {
  Model model({{}, {}, {}});
  // The floats 0 0 0, 0 0 2 and 2 0 0.
  model.json["buffers"][0]["uri"] =
      "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAQAAAAAAAAAAA";
  model.json["images"] = Json::parse(R"([{"uri": "textures/brick%20wall.png"}])");
  model.json["extensionsUsed"] = {"KHR_lights_punctual", "GODOT_single_root"};
  EXPECT_EQ(height_of(model.json.dump(), 0.5F, 0.5F), 0);
  EXPECT_EQ(height_of("\xEF\xBB\xBF" + model.json.dump(2) + "\r\n", 0.5F, 0.5F), 0);
}

TEST_F(Gltf, DegenerateTrianglesAreDropped) {
  std::vector<Vec3> corners{{}, {}, {}, {-1, 0, 0}, {}, {1, 0, 0}, {0, 0, 1}, {0, 0, 1}, {0, 0, 2}};
  EXPECT_THAT(fault_of(Model(corners).glb()),
              testing::HasSubstr("none of its triangles has any area"));
  std::ranges::copy(quad({-9, -2, -9}, {-9, -2, 9}, {9, -2, 9}, {9, -2, -9}),
                    std::back_inserter(corners));
  wall(mesh(corners));
  const Entity dropped = body(ball(), up);
  tick(90);
  EXPECT_THAT(at(dropped), IsNear(up * -1.5F, 0.002F));
}

TEST_F(Gltf, EachWayOfBeingMalformedIsNamed) {
  using testing::HasSubstr;
  EXPECT_EQ(fault_of(square.glb()), "");
  EXPECT_THAT(fault_of(""),
              HasSubstr("the asset 'file 1', whose file will not do: it is not a valid glTF"));
  EXPECT_THAT(fault_of("v 0 0 0\nv 1 0 0\n"), HasSubstr("not a valid glTF"));
  EXPECT_THAT(fault_of(square.glb().substr(0, square.glb().size() - 9)),
              HasSubstr("not a valid glTF"));
  EXPECT_THAT(fault_of(R"({"extras": )" + std::string(100'000, '[')),
              HasSubstr("nested more than 256"));
  EXPECT_THAT(fault_with("/accessors/0/count", 7), HasSubstr("accessor 0 reaches past the end"));
  EXPECT_THAT(fault_with("/accessors/0/count", 1ULL << 62), HasSubstr("reaches past the end"));
  EXPECT_THAT(fault_with("/bufferViews/0/byteOffset", 4), HasSubstr("reaches past the end"));
  EXPECT_THAT(fault_with("/accessors/0/type", "VEC2"), HasSubstr("the wrong type"));
  EXPECT_THAT(fault_with("/nodes/0/mesh", 3), HasSubstr("names mesh 3, which it lacks"));
  EXPECT_THAT(fault_with("/nodes/0/children", Json::array({0})), HasSubstr("is its own ancestor"));
  EXPECT_THAT(fault_with("/nodes/0/scale", {1, 2}), HasSubstr("the wrong count of numbers"));
  EXPECT_THAT(fault_with("/nodes/0/scale", {1e300, 1, 1}), HasSubstr("a vertex is not finite"));
  EXPECT_THAT(fault_with("/scenes/0/nodes", Json::array()), HasSubstr("has no triangles"));
  EXPECT_THAT(fault_with("/extensionsRequired", Json::array({"KHR_draco_mesh_compression"})),
              HasSubstr("KHR_draco_mesh_compression: export it without that"));
  square.primitive()["indices"] =
      square.add(std::vector<std::uint16_t>{0, 1, 6}, 5123, "SCALAR", 3);
  EXPECT_THAT(fault_of(square.glb()), HasSubstr("names a vertex that its mesh lacks"));
  EXPECT_THAT(fault_of("odd", ShapeKind::height_field), HasSubstr("and this has 3 bytes"));
}

TEST_F(Gltf, NoDamageToAFileDoesMoreThanGetItRefused) {
  square.primitive()["indices"] =
      square.add(std::vector<std::uint16_t>{0, 1, 2, 3, 4, 5}, 5123, "SCALAR", 6);
  Random random(21);
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    std::string file = square.glb();
    char& byte = file[random.below(static_cast<std::uint32_t>(file.size()))];
    byte = static_cast<char>(round % 2 == 0 ? random.below(256) : '0' + random.below(10));
    refused += fault_of(file).empty() ? 0 : 1;
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(300), testing::Lt(600)));
}

TEST_F(Gltf, AMeshPastTheLimitIsRefusedBeforeItIsBuilt) {
  Model model({{}, {1, 0, 0}, {0, 0, 1}});
  model.primitive()["indices"] =
      model.add(std::vector<std::uint8_t>(1 << 20), 5121, "SCALAR", 1 << 20);
  model.primitive()["mode"] = 5;
  for (int node = 1; node < 9; ++node) {
    model.json["nodes"].push_back({{"mesh", 0}});
    model.json["scenes"][0]["nodes"].push_back(node);
  }
  EXPECT_THAT(fault_of(model.glb()), testing::HasSubstr("more than 8388608 triangles"));
}

TEST_F(Gltf, AHullMustHaveAVolumeAndKeepsTheCornersThatStandOut) {
  EXPECT_THAT(fault_of(square.glb(), ShapeKind::hull), testing::HasSubstr("its hull is flat"));
  EXPECT_THAT(fault_of(cloud({up, up, up}), ShapeKind::hull),
              testing::HasSubstr("its hull is flat"));
  Random random(22);
  std::vector<Vec3> lattice;
  for (int index = 0; index < 1000; ++index) {
    const auto digit = [](int number) { return static_cast<float>(number % 10) / 9; };
    lattice.push_back({digit(index), digit(index / 10), digit(index / 100)});
  }
  wall(from_file(ShapeKind::hull, cloud(lattice)));
  wall(random_hull(random, 5000, 1), {9, 0, 0});
  const CollisionWorld colliders(world);
  EXPECT_NEAR(colliders.closest(Vec3{2, 2, 2}, 9).distance, std::sqrt(3), 1e-5);
  for (int round = 0; round < 200; ++round) {
    const Vec3 way = normalize(random_vector(random, 1));
    ASSERT_NEAR(colliders.raycast({Vec3{9, 0, 0} - (way * 2), way}, 9).distance, 1.04, 0.041);
  }
}

}  // namespace
}  // namespace orrery::test
