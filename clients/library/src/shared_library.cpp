#include "shared_library.hpp"

#include <stdexcept>

#include <orrery/protocol/printable.hpp>

#ifdef _WIN32
#include <windows.h>

#include <orrery/protocol/utf8_path.hpp>

#include "system_error.hpp"
#else
#include <dlfcn.h>
#endif

namespace orrery::client {

#ifdef _WIN32

SharedLibrary::SharedLibrary(const std::string& path, const std::string& what) : handle_(nullptr) {
  std::error_code error;
  try {
    // With a relative path, Windows would search its own folders.
    const auto whole = std::filesystem::absolute(protocol::utf8_path(path)).make_preferred();
    // Or a file that is no DLL would bring up a dialog.
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    handle_ = LoadLibraryExW(whole.c_str(), nullptr,
                             LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    error.assign(static_cast<int>(GetLastError()), std::system_category());
    SetThreadErrorMode(mode, nullptr);
  } catch (const std::filesystem::filesystem_error& bad_name) {
    error = bad_name.code();
  }
  if (handle_ == nullptr) {
    throw std::invalid_argument("cannot load the " + what + " " + protocol::printable(path) + ": " +
                                error_text(error));
  }
}

// It stays loaded. Each load of a DLL that mingw has built takes one of the process's 1088 slots
// for thread-local storage and never gives it back, and the program aborts when they run out.
SharedLibrary::~SharedLibrary() = default;

void* SharedLibrary::address_of(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

#else

// With no slash, dlopen would search the system's folders, and not the working directory.
SharedLibrary::SharedLibrary(const std::string& path, const std::string& what)
    : handle_(dlopen((path.find('/') == std::string::npos ? "./" + path : path).c_str(),
                     RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message.
    throw std::invalid_argument("cannot load the " + what + " " + protocol::printable(dlerror()));
  }
}

SharedLibrary::~SharedLibrary() { dlclose(handle_); }

void* SharedLibrary::address_of(const char* name) const { return dlsym(handle_, name); }

#endif

}  // namespace orrery::client
