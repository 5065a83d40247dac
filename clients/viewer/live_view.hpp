// The interactive viewer: a map that follows the server, steered from the keyboard.
#pragma once

#include <atomic>

#include <orrery/client/client.hpp>

#include "token_file.hpp"

namespace orrery::viewer {

/// Returns when the user quits or `stop` is set. Throws if the connection ends.
void show_live(const client::Address& address, const client::Options& options,
               const client::TokenFile& token_file, bool play, const std::atomic<bool>& stop);

}  // namespace orrery::viewer
