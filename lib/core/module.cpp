#include "core/module.h"

#include <dlfcn.h>

#include <filesystem>

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {

void* module_symbol(const std::string& module, const char* symbol) {
    const std::string name = "libkiln_" + module + ".so";
    const auto beside = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/sdfkiln" / name;
    // Other programs that link this library find the modules on their own search path.
    void* library = ::dlopen(std::filesystem::exists(beside) ? beside.c_str() : name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* address = library != nullptr ? ::dlsym(library, symbol) : nullptr;
    if (address == nullptr)
        throw MachineError(
            fmt::format("cannot load {}: {}; install sdfkiln whole, with its lib/sdfkiln folder", name, ::dlerror()));
    return address;
}

}  // namespace kiln
