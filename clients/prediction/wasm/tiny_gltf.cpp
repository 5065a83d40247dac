// The system's tinygltf is native code, so WebAssembly gets its own from the header.
#include <fstream>

#define TINYGLTF_IMPLEMENTATION
#include <tiny_gltf.h>
