#pragma once

#include <cstdint>
#include <vector>

#include <glm/vec4.hpp>

#include "core/files.h"
#include "mesh/gltf/document.h"

namespace kiln::gltf {

/// A checked view of an accessor's elements as doubles, whatever their type, stride and sparseness.
class Accessor {
public:
    /// Requires elements of `components` numbers. `decoded`, if not empty, holds them tightly packed.
    Accessor(const tinygltf::Model& model, int index, int components, Bytes decoded = {});

    std::size_t size() const { return size_; }

    /// Up to four numbers of an element, from its `first`; the rest are zero.
    glm::dvec4 at(std::size_t element, int first = 0) const;

    /// All elements of an accessor of indices.
    std::vector<std::uint32_t> indices() const;

private:
    Bytes data_;  ///< Empty where the elements are zero.
    std::size_t size_ = 0;
    std::size_t stride_ = 0;
    std::size_t element_size_ = 0;
    int components_;
    int type_ = 0;
    bool normalized_ = false;
    std::vector<std::uint32_t> sparse_elements_;
    Bytes sparse_values_;
};

}  // namespace kiln::gltf
