#pragma once

#include <string>

/// Marks a function that `module_function` can find.
#define KILN_MODULE_EXPORT extern "C" __attribute__((visibility("default")))

namespace kiln {

/// Loads `libkiln_<module>.so` for good and finds `symbol` in it. Heavy libraries live in modules, so that a run
/// that does not need them does not wait for them to load. Throws MachineError.
void* module_symbol(const std::string& module, const char* symbol);

template <class Function>
Function* module_function(const std::string& module, const char* symbol) {
    return reinterpret_cast<Function*>(module_symbol(module, symbol));
}

}  // namespace kiln
