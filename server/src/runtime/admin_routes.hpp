// The routes of the admin API. docs/admin-api.md describes them.
#pragma once

#include "base/admin_request.hpp"

namespace orrery::server {

class Admin;
class Host;

/// On the tick thread, between ticks. A bad request gets a reply, and throws nothing.
AdminReply answer(const AdminRequest& request, Host& host, const Admin& admin);

}  // namespace orrery::server
