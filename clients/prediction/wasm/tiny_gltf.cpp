// tinygltf from its header, for the predictors that cannot use the system's library: those in
// WebAssembly, and those that are built without the server.
#include <fstream>

#define TINYGLTF_IMPLEMENTATION
#include <tiny_gltf.h>
