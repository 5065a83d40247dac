// One script as a coroutine in a Lua state of its own. It has no files, no other code and no clock,
// and it has limits on its memory and on how long it may run between waits.
//
// This is Lua's C++ build, in which errors and yields are exceptions, so destructors run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "lua/script.hpp"

struct lua_State;

namespace orrery::bots {

class Sandbox {
 public:
  static constexpr std::size_t max_memory = std::size_t{16} << 20;
  static constexpr int max_instructions = 10'000'000;

  /// With neither `waiting` nor `error`, the script has returned.
  struct Turn {
    bool waiting = false;
    std::optional<std::string> error{};
    /// FILE:LINE
    std::string place{};
  };

  /// The script must outlive it. The two numbers seed `math.random`. Throws std::invalid_argument
  /// if the script does not compile.
  Sandbox(const Script& script, std::uint32_t seed, std::uint64_t stream);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() = default;

  /// For adding globals before the first turn.
  [[nodiscard]] lua_State* state() const { return state_.get(); }
  Turn resume();

 private:
  struct Memory {
    std::size_t used = 0;
    /// Only while the script runs, for nothing else could catch the error.
    bool limited = false;
  };

  static void* allocate(void* memory, void* block, std::size_t old_size, std::size_t size);
  [[nodiscard]] Turn failure(int status) const;

  const Script* script_;
  Memory memory_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
  lua_State* coroutine_ = nullptr;
};

}  // namespace orrery::bots
