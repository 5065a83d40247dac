#include "scene/gltf_buffers.hpp"

#include <algorithm>

#include <openssl/evp.h>

#include "base/input_error.hpp"
#include "base/json.hpp"
#include "base/percent_encoding.hpp"
#include "base/read_file.hpp"
#include "base/secret.hpp"

namespace orrery::server {
namespace {

/// As text they are a third larger, and physics reads at most 1 GiB.
constexpr std::size_t max_buffer_bytes = std::size_t{700} << 20;

std::string data_uri(std::string_view bytes) {
  std::string uri = "data:application/octet-stream;base64,";
  const std::size_t start = uri.size();
  uri.resize(start + (4 * ((bytes.size() + 2) / 3)) + 1);
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(&uri[start]),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  uri.pop_back();
  return uri;
}

std::filesystem::path buffer_file(const std::filesystem::path& gltf, const std::string& uri) {
  const auto name = std::filesystem::path(unescape(uri, false)).lexically_normal();
  if (name.empty() || name.is_absolute() || *name.begin() == "..") {
    throw InputError(gltf.string() + ": each of its buffers must be in its own folder, or below");
  }
  return gltf.parent_path() / name;
}

}  // namespace

std::string with_buffers_inside(std::string text, const std::filesystem::path& path,
                                std::map<std::string, std::string>& sources) {
  bool too_deep = false;
  const auto is_shallow = [&](int depth, nlohmann::json::parse_event_t /*event*/,
                              const nlohmann::json& /*value*/) {
    too_deep |= depth > 256;
    return !too_deep;
  };
  nlohmann::json gltf = nlohmann::json::parse(text, is_shallow, false);
  // Whatever reads it will say what is wrong.
  if (too_deep || !gltf.is_object() || !gltf["buffers"].is_array()) {
    return text;
  }
  std::size_t room = max_buffer_bytes;
  bool changed = false;
  for (nlohmann::json& buffer : gltf["buffers"]) {
    const auto uri = buffer.find("uri");
    if (uri != buffer.end() && uri->is_string() &&
        !uri->get_ref<const std::string&>().starts_with("data:")) {
      const std::string file = buffer_file(path, uri->get<std::string>()).string();
      const std::string bytes = read_file(file, "glTF buffer", room);
      room -= bytes.size();
      sources[file] = sha256_hex(bytes);
      *uri = data_uri(bytes);
      changed = true;
    }
  }
  return changed ? gltf.dump() : std::move(text);
}

}  // namespace orrery::server
