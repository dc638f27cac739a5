// tinygltf is compiled in, hidden: libdraco exports another version of it, which would replace a shared one.
#define TINYGLTF_IMPLEMENTATION
#include <nlohmann/json.hpp>

#include <tiny_gltf.h>
