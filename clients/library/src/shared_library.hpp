// A library that is loaded while the program runs: a .so, a .dylib or a DLL.
#pragma once

#include <string>

namespace orrery::client {

class SharedLibrary {
 public:
  /// The path is UTF-8, and a relative one starts at the working directory. Throws
  /// std::invalid_argument, whose message calls the file `what`.
  SharedLibrary(const std::string& path, const std::string& what);
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary();

  /// Null if it has no function of that name.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace orrery::client
