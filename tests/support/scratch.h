#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/files.h"

namespace kiln::test {

/// A temporary folder that is removed with its contents.
class Scratch {
public:
    Scratch() {
        std::string pattern = std::filesystem::temp_directory_path() / "sdfkiln-XXXXXX";
        if (::mkdtemp(pattern.data()) == nullptr) throw MachineError(pattern, "cannot make a temporary folder");
        folder_ = pattern;
    }
    Scratch(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    Path operator/(const Path& name) const { return folder_ / name; }

    Path write(const Path& name, std::string_view content) const {
        replace_file(folder_ / name, bytes_of(content));
        return folder_ / name;
    }

private:
    Path folder_;
};

}  // namespace kiln::test
