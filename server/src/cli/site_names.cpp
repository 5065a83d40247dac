#include "cli/site_names.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "network/http_guard.hpp"

namespace orrery::server {
namespace {

struct Site {
  std::string scheme;
  /// The host, and perhaps a port.
  std::string authority;
};

Site site_in(const std::string& flag, const std::string& typed) {
  const std::string text = lower_case(typed);
  const std::size_t mark = text.find("://");
  const std::string rest = mark != std::string::npos ? text.substr(mark + 3) : text;
  Site site{mark != std::string::npos ? text.substr(0, mark) : "",
            rest.substr(0, rest.find_first_of("/?#"))};
  if (site.authority.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") !=
      std::string::npos) {
    throw InputError(
        flag + " " + typed +
        ": expected one whole name, with no wildcard or space, and with letters beyond "
        "ASCII in their xn-- form");
  }
  return site;
}

}  // namespace

std::string host_from(const std::string& typed) {
  return host_name(site_in("--allow-host", typed).authority);
}

std::string origin_from(const std::string& typed) {
  Site site = site_in("--allow-origin", typed);
  // A browser sends this for a page that was opened from a file.
  if (site.scheme.empty() && site.authority == "null") {
    return site.authority;
  }
  if (site.scheme.empty() || site.scheme == "ws" || site.scheme == "wss") {
    throw InputError("--allow-origin " + typed +
                     ": expected the address of the page, as in https://" + site.authority);
  }
  if ((site.scheme == "http" && site.authority.ends_with(":80")) ||
      (site.scheme == "https" && site.authority.ends_with(":443"))) {
    site.authority.erase(site.authority.rfind(':'));
  }
  return site.scheme + "://" + site.authority;
}

}  // namespace orrery::server
