#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "core/error.h"
#include "mesh/polygons.h"
#include "mesh/readers/readers.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

enum class Encoding { kText, kLittleEndian, kBigEndian };
enum class Type { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kFloat, kDouble };
/// The first three are also axes.
enum class Role { kX, kY, kZ, kCorners, kOther };

struct Property {
    Role role = Role::kOther;
    Type type = Type::kFloat;
    bool is_list = false;
    Type count_type = Type::kUint8;
};

struct Element {
    std::string_view name;
    std::int64_t count = 0;
    std::vector<Property> properties;

    bool has(Role role) const { return std::ranges::count(properties, role, &Property::role) == 1; }
};

struct Header {
    Encoding encoding = Encoding::kText;
    std::vector<Element> elements;
};

Type type_named(std::string_view word, const TextScanner& text) {
    constexpr std::string_view kNames[][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                              {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                              {"float", "float32"}, {"double", "float64"}};
    for (std::size_t i = 0; i < std::size(kNames); ++i)
        if (is_keyword(word, kNames[i][0]) || is_keyword(word, kNames[i][1])) return static_cast<Type>(i);
    text.fail(in_quotes(word) + " is not a PLY type; copy or export the file again");
}

Property read_property(TextScanner& text, std::string_view element) {
    Property property;
    std::string_view type = text.word();
    if (is_keyword(type, "list")) {
        property.is_list = true;
        property.count_type = type_named(text.word(), text);
        type = text.word();
    }
    property.type = type_named(type, text);
    const std::string_view name = text.word();
    if (is_keyword(element, "vertex") && !property.is_list) {
        for (int axis = 0; axis < 3; ++axis)
            if (is_keyword(name, std::string_view("xyz").substr(axis, 1))) property.role = static_cast<Role>(axis);
    } else if ((is_keyword(element, "face") || is_keyword(element, "tristrips")) && property.is_list) {
        if (is_keyword(name, "vertex_indices") || is_keyword(name, "vertex_index")) property.role = Role::kCorners;
    }
    return property;
}

Header read_header(TextScanner& text) {
    if (!text.seek_word() || !is_keyword(text.word(), "ply")) text.fail("a PLY file starts with 'ply'; check the file");
    Header header;
    while (text.seek_word()) {
        const std::string_view keyword = text.word();
        if (is_keyword(keyword, "end_header")) return header;
        if (is_keyword(keyword, "format")) {
            const std::string_view format = text.word();
            if (is_keyword(format, "binary_little_endian")) header.encoding = Encoding::kLittleEndian;
            if (is_keyword(format, "binary_big_endian")) header.encoding = Encoding::kBigEndian;
            if (header.encoding == Encoding::kText && !is_keyword(format, "ascii"))
                text.fail(in_quotes(format) + " is not a PLY format; copy or export the file again");
        } else if (is_keyword(keyword, "element")) {
            header.elements.push_back({text.word(), text.integer(), {}});
        } else if (is_keyword(keyword, "property") && !header.elements.empty()) {
            header.elements.back().properties.push_back(read_property(text, header.elements.back().name));
        }
        text.rest_of_line();
    }
    text.fail("the file is cut short before 'end_header'; copy or export it again");
}

class TextValues {
public:
    explicit TextValues(TextScanner& text) : text_(text) {}
    std::size_t bytes_left() const { return text_.remaining().size(); }
    void start_record() { text_.seek_word(); }
    double number(Type /*type*/) { return text_.number(); }
    std::int64_t integer(Type /*type*/) { return text_.integer(); }
    void skip(Type /*type*/) {
        if (text_.word().empty()) text_.number();
    }
    void end_record() {
        if (text_.line_has_more()) fail("the line has more values than the header lists; export the file again");
    }
    void finish() {
        if (text_.seek_word()) fail("there is more than the header counts; correct it or export again");
    }
    [[noreturn]] void fail(const std::string& message) const { text_.fail(message); }

private:
    TextScanner& text_;
};

class BinaryValues {
public:
    BinaryValues(std::string_view bytes, bool swapped) : bytes_(bytes), swapped_(swapped) {}
    std::size_t bytes_left() const { return bytes_.size(); }
    void start_record() {}
    double number(Type type) {
        if (type == Type::kFloat) return std::bit_cast<float>(take<std::uint32_t>());
        return type == Type::kDouble ? std::bit_cast<double>(take<std::uint64_t>()) : integer(type);
    }
    [[gnu::always_inline]] std::int64_t integer(Type type) {
        if (type == Type::kInt32) return static_cast<std::int32_t>(take<std::uint32_t>());
        if (type == Type::kUint32) return take<std::uint32_t>();
        if (type == Type::kUint8) return take<std::uint8_t>();
        if (type == Type::kInt8) return static_cast<std::int8_t>(take<std::uint8_t>());
        if (type == Type::kUint16) return take<std::uint16_t>();
        if (type == Type::kInt16) return static_cast<std::int16_t>(take<std::uint16_t>());
        fail("counts and indices must have an integer type; export the file again");
    }
    void skip(Type type) { number(type); }
    void end_record() {}
    void finish() const {
        if (!trimmed(bytes_).empty() && bytes_.find_first_not_of('\0') != bytes_.npos)
            fail("there is more than the header counts; copy it in binary mode or export again");
    }
    [[noreturn]] static void fail(const char* message) { throw InputError(message); }

private:
    template <class Word>
    Word take() {
        if (bytes_.size() < sizeof(Word)) fail("is cut short; copy or export it again");
        Word word = 0;
        bytes_.copy(reinterpret_cast<char*>(&word), sizeof word);
        bytes_.remove_prefix(sizeof(Word));
        return swapped_ ? std::byteswap(word) : word;
    }

    std::string_view bytes_;
    bool swapped_;
};

constexpr std::uint32_t kRestart = 0xFFFFFFFF;

void add_strips(std::span<const std::uint32_t> corners, Polygons& polygons) {
    std::size_t length = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        length = corners[i] == kRestart ? 0 : length + 1;
        if (length < 3) continue;
        Face face{corners[i - 2], corners[i - 1], corners[i]};
        if (length % 2 == 0) std::swap(face[0], face[1]);
        // Repeated corners only stitch strips together.
        if (face[0] != face[1] && face[1] != face[2] && face[0] != face[2]) polygons.add(face);
    }
}

template <class Values>
void read_element(const Element& element, Values& values, std::vector<Vec3>& vertices, Polygons& polygons) {
    if (element.properties.empty()) return;
    const auto checked_count = [&](std::int64_t count) {
        if (count < 0 || static_cast<std::size_t>(count) > values.bytes_left())
            values.fail("is cut short, or a count is wrong; copy or export it again");
        return count;
    };
    const bool is_vertex = is_keyword(element.name, "vertex"), is_strip = is_keyword(element.name, "tristrips");
    const bool is_face = is_strip || is_keyword(element.name, "face");
    if (checked_count(element.count) == 0) return;
    if (is_vertex && !(element.has(Role::kX) && element.has(Role::kY) && element.has(Role::kZ)))
        throw InputError("its vertices need one each of x, y and z; export the file again");
    if (is_face && !element.has(Role::kCorners))
        throw InputError("its faces need one list named vertex_indices; export the file again");
    if (is_vertex) vertices.reserve(element.count);
    if (is_face) polygons.reserve(element.count);

    Vec3 vertex(0);
    std::vector<std::uint32_t> corners;
    for (std::int64_t record = 0; record < element.count; ++record) {
        values.start_record();
        for (const Property& property : element.properties) {
            const std::int64_t count = property.is_list ? checked_count(values.integer(property.count_type)) : 1;
            if (property.role == Role::kOther) {
                for (std::int64_t i = 0; i < count; ++i) values.skip(property.type);
            } else if (property.role == Role::kCorners) {
                corners.resize(count);
                for (std::uint32_t& corner : corners) {
                    const std::int64_t index = values.integer(property.type);
                    if (index < (is_strip ? -1 : 0) || index > kRestart)
                        values.fail("a face uses a vertex that does not exist; export the file again");
                    corner = index;
                }
            } else {
                vertex[static_cast<int>(property.role)] = values.number(property.type);
            }
        }
        values.end_record();
        if (is_vertex) vertices.push_back(vertex);
        if (is_face) is_strip ? add_strips(corners, polygons) : polygons.add(corners);
    }
}

template <class Values>
Mesh read_body(const Header& header, Values values) {
    Mesh mesh;
    Polygons polygons;
    for (const Element& element : header.elements) read_element(element, values, mesh.vertices, polygons);
    values.finish();
    mesh.faces = std::move(polygons).triangulate(mesh.vertices);
    return mesh;
}

}  // namespace

Asset read_ply(std::string_view content, const std::string& name) {
    TextScanner text(content);
    const Header header = read_header(text);
    Asset asset;
    if (header.encoding == Encoding::kText) {
        asset.add_object(name, read_body(header, TextValues(text)));
    } else {
        text.rest_of_line();
        std::string_view body = text.remaining();
        body.remove_prefix(std::min<std::size_t>(body.starts_with("\r\n") ? 2 : 1, body.size()));
        asset.add_object(name, read_body(header, BinaryValues(body, header.encoding == Encoding::kBigEndian)));
    }
    return asset;
}

}  // namespace kiln
