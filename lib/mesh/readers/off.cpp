#include <fmt/core.h>

#include "mesh/polygons.h"
#include "mesh/readers/readers.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

/// The keyword is optional. Its prefixes ST, C and N add columns after the position; 4 and n change the dimension.
void skip_keyword(TextScanner& text) {
    if (!text.seek_word() || text.remaining()[0] <= '9') return;
    const std::string_view keyword = text.word();
    const std::size_t prefix = keyword.find_first_not_of("STCN");
    if (prefix == keyword.npos || !is_keyword(keyword.substr(prefix), "off"))
        text.fail(in_quotes(keyword) + " does not start a 3D OFF file; export it as plain OFF, OBJ or PLY");
}

std::int64_t read_count(TextScanner& text) {
    text.seek_word();
    const std::int64_t count = text.integer();
    if (count < 0 || count > std::ssize(text.remaining()))
        text.fail(fmt::format("the file is too short for a count of {}; copy or export it again", count));
    return count;
}

}  // namespace

Asset read_off(std::string_view content, const std::string& name) {
    TextScanner text(content);
    skip_keyword(text);
    const std::int64_t vertex_count = read_count(text), face_count = read_count(text);
    const auto next_record = [&] {
        text.rest_of_line();
        text.seek_word();
    };

    Mesh mesh;
    mesh.vertices.reserve(vertex_count);
    for (std::int64_t i = 0; i < vertex_count; ++i) {
        next_record();
        mesh.vertices.push_back(text.point());
    }
    Polygons polygons;
    polygons.reserve(face_count);
    std::vector<std::uint32_t> corners;
    for (std::int64_t i = 0; i < face_count; ++i) {
        next_record();
        corners.resize(read_count(text));
        for (std::uint32_t& corner : corners) {
            const std::int64_t index = text.integer();
            if (index < 0 || index >= vertex_count)
                text.fail(fmt::format("a face uses vertex {}, but there are only {}; export the file again", index,
                                      vertex_count));
            corner = index;
        }
        polygons.add(corners);
    }
    text.rest_of_line();
    if (text.seek_word()) text.fail("there is more than the header counts; correct it or export again");
    mesh.faces = std::move(polygons).triangulate(mesh.vertices);

    Asset asset;
    asset.add_object(name, std::move(mesh));
    return asset;
}

}  // namespace kiln
