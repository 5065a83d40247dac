// Makes the files that shapes are read from.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <orrery/ecs/math.hpp>

namespace orrery::test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A glTF document with one mesh in one node, and its buffer. It has three corners to a triangle.
struct Model {
  explicit Model(const std::vector<Vec3>& corners) : buffer(bytes_of(corners)) {
    json = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "scene": 0,
      "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3"}],
      "bufferViews": [{"buffer": 0}], "buffers": [{}]})");
    json["accessors"][0]["count"] = corners.size();
    json["bufferViews"][0]["byteLength"] = buffer.size();
    json["buffers"][0]["byteLength"] = buffer.size();
  }

  /// Returns the accessor's number.
  template <class T>
  std::size_t add(const std::vector<T>& values, int component_type, const char* type,
                  std::size_t count) {
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", values.size() * sizeof(T)}});
    json["accessors"].push_back({{"bufferView", json["bufferViews"].size() - 1},
                                 {"componentType", component_type},
                                 {"type", type},
                                 {"count", count}});
    buffer += bytes_of(values);
    buffer.resize((buffer.size() + 3) / 4 * 4);
    json["buffers"][0]["byteLength"] = buffer.size();
    return json["accessors"].size() - 1;
  }

  [[nodiscard]] nlohmann::json& primitive() { return json["meshes"][0]["primitives"][0]; }

  [[nodiscard]] std::string glb() const {
    std::string text = json.dump();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) {
      return bytes_of(std::vector{static_cast<std::uint32_t>(value)});
    };
    return "glTF" + word(2) + word(28 + text.size() + buffer.size()) + word(text.size()) + "JSON" +
           text + word(buffer.size()) + std::string("BIN\0", 4) + buffer;
  }

  nlohmann::json json;
  std::string buffer;
};

inline std::vector<Vec3> quad(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  return {a, b, c, a, c, d};
}

/// Square cells around the origin, each of two triangles that share no vertices in the file.
inline std::vector<Vec3> terrain(int cells, float side,
                                 const std::function<float(float, float)>& height) {
  const auto corner = [&](int column, int row) {
    const float x = (static_cast<float>(column) - (static_cast<float>(cells) / 2)) * side;
    const float z = (static_cast<float>(row) - (static_cast<float>(cells) / 2)) * side;
    return Vec3{x, height(x, z), z};
  };
  std::vector<Vec3> corners;
  for (int cell = 0; cell < cells * cells; ++cell) {
    const int x = cell % cells;
    const int z = cell / cells;
    std::ranges::copy(quad(corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)),
                      std::back_inserter(corners));
  }
  return corners;
}

inline std::vector<Vec3> flat_terrain(int cells, float side) {
  return terrain(cells, side, [](float /*x*/, float /*z*/) { return 0.F; });
}

/// A file whose vertices are these. Its triangles mean nothing.
inline std::string cloud(const std::vector<Vec3>& points) {
  Model model(points);
  model.primitive()["mode"] = 6;
  return model.glb();
}

}  // namespace orrery::test
