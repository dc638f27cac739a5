#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "mesh/polygons.h"
#include "mesh/readers/readers.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

/// Statements that say nothing about polygons.
constexpr std::string_view kIgnored[] = {"vt",       "vn",         "vp",        "s",     "usemtl", "mtllib", "l",
                                         "p",        "mg",         "lod",       "bevel", "usemap", "maplib", "c_interp",
                                         "d_interp", "shadow_obj", "trace_obj", "ctech", "stech",  "cstype", "deg",
                                         "bmat",     "step",       "curv",      "curv2", "parm",   "end"};

class ObjReader {
public:
    ObjReader(std::string_view content, std::string_view name) : text_(content), file_name_(name) {}

    Asset read() && {
        while (text_.seek_word()) {
            read_statement(text_.word());
            text_.rest_of_line();
        }
        if (highest_index_ > std::ssize(vertices_))
            highest_index_at_->fail(fmt::format("a face uses vertex {}, but there are only {}; export the file again",
                                                highest_index_, vertices_.size()));
        for (Object& object : objects_) {
            Mesh mesh{{}, std::move(object.polygons).triangulate(vertices_)};
            if (objects_.size() == 1) {
                mesh.vertices = std::move(vertices_);
            } else if (mesh.faces.empty()) {
                // A marker is an object with vertices only.
                mesh.vertices.assign(vertices_.begin() + object.first_vertex, vertices_.begin() + object.end_vertex);
            } else {
                for (const std::uint32_t old : compact_indices(mesh.faces)) mesh.vertices.push_back(vertices_[old]);
            }
            asset_.add_object(std::string(object.name), std::move(mesh), object.parent);
        }
        return std::move(asset_);
    }

private:
    struct Object {
        std::string_view name;
        std::uint32_t parent;
        std::size_t first_vertex;
        std::size_t end_vertex;
        Polygons polygons;
    };

    void read_statement(std::string_view keyword) {
        const char letter = keyword.size() == 1 ? static_cast<char>(keyword[0] | 0x20) : '\0';
        if (letter == 'v') {
            if (current_ != kNone && objects_[current_].end_vertex == vertices_.size()) ++objects_[current_].end_vertex;
            vertices_.push_back(text_.point());
        } else if (letter == 'f' || keyword == "fo") {
            read_face();
        } else if (letter == 'o') {
            current_ = outer_ = find_object(text_.rest_of_line(), kNone);
        } else if (letter == 'g') {
            const std::string_view name = text_.rest_of_line();
            const bool repeats_outer = outer_ != kNone && objects_[outer_].name == name;
            current_ = name.empty() || repeats_outer ? outer_ : find_object(name, outer_);
        } else if (std::ranges::none_of(kIgnored, [&](auto known) { return is_keyword(keyword, known); })) {
            skip_unknown(keyword);
        }
    }

    void read_face() {
        corners_.clear();
        while (text_.line_has_more()) {
            const std::int64_t index = text_.integer('/');
            if (index == 0 || index < -std::ssize(vertices_))
                text_.fail(fmt::format("a face uses vertex {}, which does not exist; export the file again", index));
            // Faces may come before their vertices, so only the end of the file can tell.
            if (index > std::ssize(vertices_) && index > highest_index_) {
                highest_index_ = index;
                highest_index_at_ = text_;
            }
            corners_.push_back(index > 0 ? index - 1 : std::ssize(vertices_) + index);
        }
        if (corners_.size() < 3 && !TextScanner(text_).seek_word())
            text_.fail("the file is cut short in a face; copy or export it again");
        if (current_ == kNone) current_ = find_object(file_name_, kNone);
        objects_[current_].polygons.add(corners_);
    }

    void skip_unknown(std::string_view keyword) {
        if (is_keyword(keyword, "surf")) text_.fail("free-form surfaces are not supported; export them as polygons");
        // A vertex or face that lost its blank must not vanish.
        if (!std::ranges::all_of(keyword, [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; }))
            text_.fail(in_quotes(keyword) + " is not an OBJ statement; correct it or export again");
        if (asset_.warnings.empty())
            asset_.warnings.push_back("skipped unknown statements, the first being " + in_quotes(keyword));
    }

    std::uint32_t find_object(std::string_view name, std::uint32_t parent) {
        const auto [found, is_new] = by_name_.try_emplace({parent, name}, objects_.size());
        if (is_new) objects_.push_back({name, parent, vertices_.size(), vertices_.size(), {}});
        return found->second;
    }

    static constexpr std::uint32_t kNone = AssetNode::kNoParent;

    TextScanner text_;
    std::string_view file_name_;
    Asset asset_;
    std::vector<Vec3> vertices_;
    std::vector<std::uint32_t> corners_;
    std::vector<Object> objects_;
    std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> by_name_;
    std::uint32_t outer_ = kNone;  ///< The last `o`, whose children the groups are.
    std::uint32_t current_ = kNone;
    std::int64_t highest_index_ = 0;
    std::optional<TextScanner> highest_index_at_;
};

}  // namespace

Asset read_obj(std::string_view content, const std::string& name) { return ObjReader(content, name).read(); }

}  // namespace kiln
