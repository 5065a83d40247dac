// The routes of the admin API. docs/admin-api.md describes them.
#pragma once

#include <span>
#include <string_view>

#include "base/admin_request.hpp"

namespace orrery::server {

class Host;

/// On the tick thread, between ticks. A bad request gets a reply, and throws nothing.
AdminReply answer(const AdminRequest& request, Host& host);

/// Throws Refusal for a parameter that is neither `world` nor one of these.
void check_parameters(std::span<const std::string_view> known, const QueryParameters& parameters);

}  // namespace orrery::server
