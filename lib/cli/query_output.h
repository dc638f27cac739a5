#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"

namespace kiln {

/// Where results go: standard output, or a file that replaces an earlier one only once it is whole.
class QueryOutput {
public:
    /// An empty path, or `-`, is standard output.
    explicit QueryOutput(const Path& path);
    QueryOutput(const QueryOutput&) = delete;
    ~QueryOutput();

    /// Makes this a NumPy array whose rows have `row_shape`. Call before `write`.
    void start_array(std::string type, std::vector<std::size_t> row_shape);

    /// The bytes are sent at once. `rows` counts those of an array.
    void write(std::string_view bytes, std::size_t rows = 0);

    void finish();

private:
    [[noreturn]] void fail() const;

    Path path_;
    Path staged_;  ///< Empty for a stream or a device.
    std::FILE* file_ = stdout;
    std::string array_type_;
    std::vector<std::size_t> array_shape_;
};

}  // namespace kiln
