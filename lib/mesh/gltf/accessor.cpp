#include "mesh/gltf/accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "mesh/asset.h"

namespace kiln::gltf {
namespace {

/// Calls `visit` with a zero of the C++ type for a component type.
template <class Visit>
auto with_type(int type, Visit&& visit) {
    switch (type) {
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return visit(float{});
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return visit(std::int8_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return visit(std::uint8_t{});
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return visit(std::int16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return visit(std::uint16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return visit(std::uint32_t{});
        default:
            fail(fmt::format("{} is not a component type", type));
    }
}

std::size_t size_of(int type) {
    return with_type(type, [](auto zero) { return sizeof zero; });
}

Bytes checked_range(Bytes bytes, std::size_t offset, std::size_t count, std::size_t stride, std::size_t element_size) {
    const std::size_t size = count == 0 ? 0 : (count - 1) * stride + element_size;
    if (count > kMaxLevelSize * 3 || offset > bytes.size() || size > bytes.size() - offset)
        fail("an accessor reaches past its buffer view");
    return bytes.subspan(offset, size);
}

std::vector<std::uint32_t> read_indices(Bytes bytes, std::size_t count, std::size_t stride, int type) {
    std::vector<std::uint32_t> indices(count);
    with_type(type, [&]<class Number>(Number value) {
        if constexpr (!std::is_unsigned_v<Number>) fail("indices are not unsigned integers");
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(&value, &bytes[i * stride], sizeof value);
            indices[i] = static_cast<std::uint32_t>(value);  // NOLINT(*-signed-char-misuse)
        }
    });
    return indices;
}

}  // namespace

Accessor::Accessor(const tinygltf::Model& model, int index, int components, Bytes decoded) : components_(components) {
    const tinygltf::Accessor& source = item(model.accessors, index, "accessor");
    if (tinygltf::GetNumComponentsInType(source.type) != components)
        fail(fmt::format("accessor {} should have {} components", index, components));
    type_ = source.componentType;
    normalized_ = source.normalized;
    stride_ = element_size_ = components * size_of(type_);
    size_ = decoded.empty() ? source.count : decoded.size() / stride_;
    data_ = decoded;
    if (decoded.empty() && source.bufferView >= 0) {
        const Bytes view = view_bytes(model, source.bufferView);
        stride_ = std::max(stride_, model.bufferViews[source.bufferView].byteStride);
        data_ = checked_range(view, source.byteOffset, size_, stride_, element_size_);
    }
    if (!source.sparse.isSparse) return;
    const std::size_t count = source.sparse.count;
    const auto& where = source.sparse.indices;
    const auto& values = source.sparse.values;
    const std::size_t step = size_of(where.componentType);
    const Bytes elements = checked_range(view_bytes(model, where.bufferView), where.byteOffset, count, step, step);
    sparse_elements_ = read_indices(elements, count, step, where.componentType);
    if (!std::ranges::is_sorted(sparse_elements_)) fail("sparse indices do not rise");
    sparse_values_ =
        checked_range(view_bytes(model, values.bufferView), values.byteOffset, count, element_size_, element_size_);
}

glm::dvec4 Accessor::at(std::size_t element, int first) const {
    if (element >= size_) fail(fmt::format("element {} of an accessor of {} is used", element, size_));
    const std::byte* bytes = data_.empty() ? nullptr : &data_[element * stride_];
    if (const auto found = std::ranges::lower_bound(sparse_elements_, element);
        found != sparse_elements_.end() && *found == element)
        bytes = &sparse_values_[(found - sparse_elements_.begin()) * element_size_];
    glm::dvec4 result(0);
    if (bytes == nullptr) return result;
    with_type(type_, [&]<class Number>(Number value) {
        for (int i = 0; i < std::min(components_ - first, 4); ++i) {
            std::memcpy(&value, bytes + (first + i) * sizeof value, sizeof value);
            result[i] = value;
        }
        if (std::is_integral_v<Number> && normalized_)
            result = glm::max(result / static_cast<double>(std::numeric_limits<Number>::max()), -1.0);
    });
    return result;
}

std::vector<std::uint32_t> Accessor::indices() const {
    if (data_.empty() || !sparse_elements_.empty()) fail("indices have no buffer view of their own");
    return read_indices(data_, size_, stride_, type_);
}

}  // namespace kiln::gltf
