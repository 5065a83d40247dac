// Replaces the C library's pthread_create in a suite that is not run under ThreadSanitizer, so that
// no test with threads can hide there.
#include <cstdio>
#include <cstdlib>

extern "C" int pthread_create(void*, const void*, void* (*)(void*), void*) {
  std::fputs("This test starts a thread. Take NO_THREADS off its suite.\n", stderr);
  std::abort();
}
