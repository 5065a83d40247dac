// The border with C: no exception gets out, and no null pointer gets in.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace orrery::c {

/// Call it in a catch block. It keeps the message for `orrery_error`, and returns the code.
std::int32_t report_exception() noexcept;

/// Returns what `work` does, or 0 if that is nothing, or the code of its exception.
template <class Work>
std::int32_t guarded(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return 0;
    } else {
      return static_cast<std::int32_t>(work());
    }
  } catch (...) {
    return report_exception();
  }
}

template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) {
    throw std::invalid_argument("an argument that is needed is NULL");
  }
  return *pointer;
}

template <class T>
std::span<T> array_of(T* first, std::size_t count) {
  return count == 0 ? std::span<T>() : std::span(&required(first), count);
}

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

}  // namespace orrery::c
