#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// What the start of a NumPy file says.
struct NpyHeader {
    std::string type;  ///< Such as `<f4`.
    bool fortran_order = false;
    std::vector<std::size_t> shape;
    std::size_t size = 0;  ///< Bytes before the first value.
};

/// Throws InputError, with the cause alone.
NpyHeader read_npy_header(std::string_view file);

/// The start of a file with values in C order. It is 128 bytes long for any shape of up to three axes.
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

}  // namespace kiln
