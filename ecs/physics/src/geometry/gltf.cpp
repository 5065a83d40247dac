#include "geometry/gltf.hpp"

#include <cstring>
#include <string>
#include <string_view>

#include <tiny_gltf.h>

#include <orrery/ecs/error.hpp>

#include "geometry/linear.hpp"

namespace orrery::physics::detail {
namespace {

constexpr std::size_t max_gltf_bytes = std::size_t{1} << 30;
constexpr int max_json_depth = 256;

// The parser recurses, and sets no limit of its own.
void check_nesting(std::string_view json) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t index = 0; index < json.size(); ++index) {
    const char letter = json[index];
    if (quoted) {
      index += letter == '\\' ? 1 : 0;
      quoted = letter != '"';
      continue;
    }
    quoted = letter == '"';
    depth += static_cast<int>(letter == '[' || letter == '{') -
             static_cast<int>(letter == ']' || letter == '}');
    if (depth > max_json_depth) {
      throw Error("its JSON is nested more than " + std::to_string(max_json_depth) + " deep");
    }
  }
}

template <class T>
T value_at(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

tinygltf::Model parse_gltf(std::string_view file) {
  if (file.size() > max_gltf_bytes) {
    throw Error("a glTF file may have at most 1 GiB");
  }
  constexpr std::size_t glb_header = 20;
  const bool binary = file.starts_with("glTF") && file.size() >= glb_header;
  check_nesting(binary ? file.substr(glb_header, value_at<std::uint32_t>(&file[12])) : file);

  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](tinygltf::Image*, int, std::string*, std::string*, int, int,
                           const unsigned char*, int, void*) { return true; },
                        nullptr);
  tinygltf::FsCallbacks no_files{};
  no_files.FileExists = [](const std::string&, void*) { return false; };
  no_files.ExpandFilePath = [](const std::string& path, void*) { return path; };
  no_files.ReadWholeFile = [](std::vector<unsigned char>*, std::string*, const std::string&,
                              void*) { return false; };
  loader.SetFsCallbacks(no_files);

  tinygltf::Model model;
  std::string problem;
  std::string warning;
  const auto size = static_cast<unsigned>(file.size());
  const char* text = file.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
  bool read = false;
  try {
    read = binary ? loader.LoadBinaryFromMemory(&model, &problem, &warning,
                                                reinterpret_cast<const unsigned char*>(text), size)
                  : loader.LoadASCIIFromString(&model, &problem, &warning, text, size, "");
  } catch (const std::logic_error& error) {
    problem = error.what();
  }
  for (const std::string& name : model.extensionsRequired) {
    if (name.ends_with("_compression") || name == "EXT_mesh_gpu_instancing") {
      throw Error("it needs the extension " + name.substr(0, 64) + ": export it without that");
    }
  }
  if (!read) {
    throw Error("it is not a valid glTF or GLB file: " +
                problem.substr(0, std::min<std::size_t>(problem.find('\n'), 200)));
  }
  return model;
}

template <class T>
const T& numbered(const std::vector<T>& all, int index, const char* what) {
  if (index < 0 || static_cast<std::size_t>(index) >= all.size()) {
    throw Error("it names " + std::string(what) + " " + std::to_string(index) + ", which it lacks");
  }
  return all[static_cast<std::size_t>(index)];
}

/// An accessor whose elements have been found to lie inside its buffer.
class Elements {
 public:
  Elements(const tinygltf::Model& model, int index, int type)
      : accessor_(&numbered(model.accessors, index, "accessor")) {
    const std::string name = "accessor " + std::to_string(index);
    if (accessor_->sparse.isSparse) {
      throw Error(name + " is sparse, which only a morph target's may be");
    }
    const auto& view = numbered(model.bufferViews, accessor_->bufferView, "buffer view");
    const auto& buffer = numbered(model.buffers, view.buffer, "buffer").data;
    const int stride = accessor_->ByteStride(view);
    if (accessor_->type != type || stride <= 0) {
      throw Error(name + " has the wrong type or stride");
    }
    stride_ = static_cast<std::size_t>(stride);
    part_size_ = static_cast<std::size_t>(
        tinygltf::GetComponentSizeInBytes(static_cast<std::uint32_t>(accessor_->componentType)));
    const std::size_t element = part_size_ * (type == TINYGLTF_TYPE_VEC3 ? 3 : 1);
    if (std::max({view.byteOffset, view.byteLength, accessor_->byteOffset, size()}) >
            buffer.size() ||
        view.byteOffset + view.byteLength > buffer.size() ||
        accessor_->byteOffset + (size() * stride_) + element > view.byteLength + stride_) {
      throw Error(name + " reaches past the end of its buffer");
    }
    first_ = buffer.data() + view.byteOffset + accessor_->byteOffset;
  }

  [[nodiscard]] std::size_t size() const { return accessor_->count; }

  [[nodiscard]] double number(std::size_t index, std::size_t part = 0) const {
    const unsigned char* bytes = first_ + (index * stride_) + (part * part_size_);
    switch (accessor_->componentType) {
      case TINYGLTF_COMPONENT_TYPE_FLOAT:
        return value_at<float>(bytes);
      case TINYGLTF_COMPONENT_TYPE_BYTE:
        return whole<std::int8_t>(bytes);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return whole<std::uint8_t>(bytes);
      case TINYGLTF_COMPONENT_TYPE_SHORT:
        return whole<std::int16_t>(bytes);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return whole<std::uint16_t>(bytes);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return whole<std::uint32_t>(bytes);
      default:
        throw Error("an accessor has a component type that glTF does not allow");
    }
  }

 private:
  template <class T>
  [[nodiscard]] double whole(const unsigned char* bytes) const {
    const double value = value_at<T>(bytes);
    return accessor_->normalized ? std::max(value / std::numeric_limits<T>::max(), -1.0) : value;
  }

  const tinygltf::Accessor* accessor_;
  const unsigned char* first_ = nullptr;
  std::size_t stride_ = 0;
  std::size_t part_size_ = 0;
};

struct Affine {
  Mat3 linear;
  Vec3 shift;

  Vec3 operator*(const Vec3& point) const { return (linear * point) + shift; }
  Affine operator*(const Affine& inner) const {
    return {linear * inner.linear, *this * inner.shift};
  }
};

float narrowed(double number) { return core::to_float(std::clamp(number, -1e30, 1e30)); }

Vec3 vector_at(const std::vector<double>& numbers, std::size_t first) {
  return {narrowed(numbers[first]), narrowed(numbers[first + 1]), narrowed(numbers[first + 2])};
}

Affine transform_of(const tinygltf::Node& node) {
  const auto given = [](const std::vector<double>& numbers, std::size_t count) {
    if (!numbers.empty() && numbers.size() != count) {
      throw Error("a node's transform has the wrong count of numbers");
    }
    return !numbers.empty();
  };
  if (const auto& m = node.matrix; given(m, 16)) {
    return {{vector_at(m, 0), vector_at(m, 4), vector_at(m, 8)}, vector_at(m, 12)};
  }
  Affine transform{.linear = {}, .shift = {}};
  if (given(node.rotation, 4)) {
    const Vec3 v = vector_at(node.rotation, 0);
    transform.linear = matrix_of(normalize_or(Quat{v.x, v.y, v.z, narrowed(node.rotation[3])}));
  }
  if (given(node.scale, 3)) {
    transform.linear = transform.linear * diagonal(vector_at(node.scale, 0));
  }
  if (given(node.translation, 3)) {
    transform.shift = vector_at(node.translation, 0);
  }
  return transform;
}

void require_room(std::size_t count, std::size_t limit, const char* what) {
  if (count > limit) {
    throw Error("it has more than " + std::to_string(limit) + " " + what);
  }
}

void add_primitive(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                   const Affine& transform, TriangleSoup& soup) {
  const auto attribute = primitive.attributes.find("POSITION");
  if (attribute == primitive.attributes.end() || primitive.mode < TINYGLTF_MODE_TRIANGLES) {
    return;
  }
  const Elements positions(model, attribute->second, TINYGLTF_TYPE_VEC3);
  const std::size_t first = soup.vertices.size();
  require_room(first + positions.size(), TriangleSoup::max_vertices, "vertices");
  for (std::size_t index = 0; index < positions.size(); ++index) {
    const auto part = [&](std::size_t axis) { return narrowed(positions.number(index, axis)); };
    soup.vertices.push_back(transform * Vec3{part(0), part(1), part(2)});
    if (!within(soup.vertices.back(), TriangleSoup::max_coordinate)) {
      throw Error("a vertex is not finite, or is over 1000 km from the origin");
    }
  }

  const bool indexed = primitive.indices >= 0;
  const Elements indices =
      indexed ? Elements(model, primitive.indices, TINYGLTF_TYPE_SCALAR) : positions;
  const auto corner = [&](std::size_t place) {
    const double index = indexed ? indices.number(place) : static_cast<double>(place);
    if (!(index >= 0) || index >= static_cast<double>(positions.size())) {
      throw Error("a triangle names a vertex that its mesh lacks");
    }
    return static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(index);
  };
  const std::size_t step = primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1;
  const bool fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
  for (std::size_t place = 0; place + 2 < indices.size(); place += step) {
    require_room(soup.triangles.size() + 1, TriangleSoup::max_triangles, "triangles");
    soup.triangles.push_back({corner(fan ? 0 : place), corner(place + 1), corner(place + 2)});
  }
}

}  // namespace

TriangleSoup read_gltf(std::span<const std::byte> bytes) {
  const tinygltf::Model model =
      parse_gltf({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  std::vector<std::pair<int, Affine>> waiting;
  for (const int root : numbered(model.scenes, std::max(model.defaultScene, 0), "scene").nodes) {
    waiting.emplace_back(root, Affine{});
  }
  TriangleSoup soup;
  std::vector<bool> seen(model.nodes.size());
  while (!waiting.empty()) {
    const auto [index, above] = waiting.back();
    waiting.pop_back();
    const tinygltf::Node& node = numbered(model.nodes, index, "node");
    if (seen[static_cast<std::size_t>(index)]) {
      throw Error("node " + std::to_string(index) + " has two parents, or is its own ancestor");
    }
    seen[static_cast<std::size_t>(index)] = true;
    const Affine transform = above * transform_of(node);
    for (const int child : node.children) {
      waiting.emplace_back(child, transform);
    }
    if (node.mesh >= 0) {
      for (const auto& primitive : numbered(model.meshes, node.mesh, "mesh").primitives) {
        add_primitive(model, primitive, transform, soup);
      }
    }
  }
  if (soup.triangles.empty()) {
    throw Error("its scene has no triangles");
  }
  return soup;
}

}  // namespace orrery::physics::detail
