#include "network/http_predictor.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "base/read_file.hpp"

namespace orrery::server {

// It is read for each request, so a page that is loaded again gets one that has been built since.
HttpResponse predictor_file(const std::string& name) {
  constexpr std::size_t max_predictor_bytes = std::size_t{32} << 20;
  if (name.empty()) {
    return {404, "this world has no predicted systems\n"};
  }
  const std::string file = name + "_predictor.wasm";
  std::error_code error;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
  for (const std::filesystem::path& folder : {beside, beside.parent_path()}) {
    const std::filesystem::path path = folder / "lib" / file;
    if (!std::filesystem::is_regular_file(path, error)) {
      continue;
    }
    try {
      return {200, read_file(path, "predictor", max_predictor_bytes), "application/wasm"};
    } catch (const InputError&) {
      // Its message has the path, which is no client's business.
      return {500, fmt::format("lib/{} cannot be read, or has over 32 MiB\n", file)};
    }
  }
  return {404, fmt::format("lib/{} has not been built: build the target {}_predictor_wasm, which "
                           "in Orrery's checkout ./dev wasm does\n",
                           file, name)};
}

}  // namespace orrery::server
