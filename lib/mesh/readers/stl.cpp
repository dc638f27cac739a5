#include <cstring>

#include <fmt/core.h>

#include "core/error.h"
#include "mesh/polygons.h"
#include "mesh/readers/readers.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

constexpr std::size_t kHeaderSize = 84;  // A title and the count of triangles.
constexpr std::size_t kRecordSize = 50;  // A normal, three corners and two spare bytes.

Mesh read_binary(std::string_view content) {
    std::uint32_t count = 0;
    if (content.size() >= kHeaderSize) std::memcpy(&count, &content[kHeaderSize - sizeof count], sizeof count);
    const std::size_t expected = kHeaderSize + count * kRecordSize;
    // Some exporters pad the file, but never by a whole triangle.
    if (content.size() < expected || content.size() >= expected + kRecordSize)
        throw InputError(fmt::format("has {} bytes, but a binary STL of {} triangles has {}; copy or export it again",
                                     content.size(), count, expected));
    check_level_size(3.0 * count);
    Mesh mesh;
    mesh.vertices.reserve(std::size_t{3} * count);
    mesh.faces.reserve(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        std::array<Vec3f, 3> corners{};
        std::memcpy(corners.data(), &content[kHeaderSize + i * kRecordSize + sizeof(Vec3f)], sizeof corners);
        mesh.vertices.insert(mesh.vertices.end(), corners.begin(), corners.end());
        mesh.faces.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    return mesh;
}

/// Reads up to and including `endsolid`.
Mesh read_solid(TextScanner& text) {
    Mesh mesh;
    Polygons polygons;
    std::vector<std::uint32_t> corners;
    while (text.seek_word()) {
        const std::string_view keyword = text.word();
        if (is_keyword(keyword, "vertex")) {
            corners.push_back(mesh.vertices.size());
            mesh.vertices.push_back(text.point());
        } else if (is_keyword(keyword, "endloop")) {
            if (corners.size() < 3) text.fail("a facet has fewer than three vertices; export the file again");
            polygons.add(corners);
            corners.clear();
        } else if (is_keyword(keyword, "endsolid")) {
            if (!corners.empty()) text.fail("the last facet has no 'endloop'; export the file again");
            text.rest_of_line();
            mesh.faces = std::move(polygons).triangulate(mesh.vertices);
            return mesh;
        } else if (is_keyword(keyword, "normal")) {
            for (int axis = 0; axis < 3; ++axis) text.word();
        } else if (is_keyword(keyword, "color")) {
            text.rest_of_line();
        } else if (!is_keyword(keyword, "facet") && !is_keyword(keyword, "outer") && !is_keyword(keyword, "loop") &&
                   !is_keyword(keyword, "endfacet")) {
            text.fail(in_quotes(keyword) + " is not an STL keyword; copy or export the file again");
        }
    }
    text.fail("the file is cut short before 'endsolid'; copy or export it again");
}

}  // namespace

Asset read_stl(std::string_view content, const std::string& name) {
    Asset asset;
    // Binary files may start with "solid" too, but the top byte of their count is no letter.
    const bool is_binary = content.size() >= kHeaderSize && content.substr(0, 4 * kHeaderSize).contains('\0');
    if (is_binary && !content.starts_with("\xFF\xFE") && !content.starts_with("\xFE\xFF")) {
        asset.add_object(name, read_binary(content));
        return asset;
    }
    for (TextScanner text(content); text.seek_word();) {
        if (const std::string_view keyword = text.word(); !is_keyword(keyword, "solid"))
            text.fail("expected 'solid', not " + in_quotes(keyword) + "; copy or export the file again");
        const std::string_view title = text.rest_of_line();
        asset.add_object(title.empty() ? name : std::string(title), read_solid(text));
    }
    return asset;
}

}  // namespace kiln
