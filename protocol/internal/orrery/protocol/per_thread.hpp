// A thread's own object of a type that has a destructor, in place of `thread_local`. mingw frees a
// thread's variables before it runs their destructors, so there the object lives on the heap.
#pragma once

#ifdef __MINGW32__
#include <cxxabi.h>

extern "C" void* __dso_handle;
#endif

namespace orrery::protocol {

/// Each `User` has another object.
template <class T, class User = T>
T& per_thread() {
#ifdef __MINGW32__
  thread_local T* own = nullptr;
  if (own == nullptr) {
    own = new T();
    abi::__cxa_thread_atexit([](void* ended) { delete static_cast<T*>(ended); }, own,
                             &__dso_handle);
  }
  return *own;
#else
  thread_local T own;
  return own;
#endif
}

}  // namespace orrery::protocol
