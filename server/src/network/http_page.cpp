#include "network/http_page.hpp"

namespace orrery::server {

std::span<const PageFile> page_files() {
#ifdef ORRERY_HAS_PAGE
#include "page.inc"
  return built_files;
#else
  return {};
#endif
}

}  // namespace orrery::server
