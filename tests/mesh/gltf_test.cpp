#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include "mesh/choose.h"
#include "reading.h"

namespace kiln::test {
namespace {

/// Builds a .glb whose mesh 0 is the tetrahedron, unless `primitive` is changed.
struct Glb {
    std::string binary, views, accessors;
    int view_count = 0;
    std::string primitive = R"("attributes": {"POSITION": 0}, "indices": 1)";
    std::string more_buffers, more_members;

    Glb() {
        add(packed(kCorners), R"("componentType": 5126, "type": "VEC3", "count": 4)");
        add(packed(kIndices), R"("componentType": 5125, "type": "SCALAR", "count": 12)");
    }

    /// Adds a view and an accessor with the same index.
    void add(const std::string& bytes, std::string_view accessor, std::string_view view = "") {
        const char* comma = view_count > 0 ? "," : "";
        views += fmt::format(R"({}{{"buffer": 0, "byteOffset": {}, "byteLength": {} {}}})", comma, binary.size(),
                             bytes.size(), view);
        accessors += fmt::format(R"({}{{"bufferView": {}, {}}})", comma, view_count++, accessor);
        binary += bytes + std::string(-bytes.size() % 4, '\0');
    }

    std::string json(std::string_view nodes, std::string_view uri = "") const {
        return fmt::format(R"({{"asset": {{"version": "2.0"}}, "nodes": [{}], "meshes": [{{"primitives": [{{{}}}]}}],
            "accessors": [{}], "bufferViews": [{}], "buffers": [{{"byteLength": {} {}}} {}] {}}})",
                           nodes, primitive, accessors, views, binary.size(), uri, more_buffers, more_members);
    }

    std::string file(std::string_view nodes) const {
        std::string text = json(nodes);
        text.append(-text.size() % 4, ' ');
        const auto word = [](std::size_t value) { return packed<std::uint32_t>({static_cast<std::uint32_t>(value)}); };
        return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
               word(binary.size()) + std::string("BIN", 4) + binary;
    }

    Level read(std::string_view nodes = R"({"mesh": 0})", const LevelOptions& options = {}) const {
        return read_text("a.glb", file(nodes), options);
    }
};

TEST_CASE("glTF nodes are placed in double, and mirrored ones keep their fronts") {
    const Level level = Glb().read(R"({"translation": [1000000.03, 0, 0], "children": [1]},
        {"mesh": 0, "scale": [-1.005, 1, 1], "rotation": [0, 0.70710678, 0, 0.70710678]})");
    check_box(level.mesh, {1000000.03, 0, 0}, {1000003.03, 2, 1.005});
    CHECK(volume(level.mesh) == Approx(1.005));
    CHECK(level.rounding == 0);
    check_box(Glb().read(R"({"mesh": 0, "matrix": [1,0,0,0, 1,1,0,0, 0,0,1,0, 0.005,0,0,1]})").mesh, {0.005, 0, 0},
              {2.005, 2, 3});
}

TEST_CASE("a .gltf reads its buffer, but not its images") {
    Glb glb;
    glb.more_members =
        R"(, "images": [{"uri": "gone.png"}, {"bufferView": 99}], "extensionsRequired": ["KHR_texture_basisu"])";
    const Scratch scratch;
    const Path file =
        scratch.write("a.gltf", "\xEF\xBB\xBF" + glb.json(R"({"mesh": 0})", R"(, "uri": "my%20data.bin")"));
    CHECK_THROWS_WITH(read_level({&file, 1}), ContainsSubstring("my data.bin"));
    scratch.write("my data.bin", glb.binary);
    check_tetrahedron(read_level({&file, 1}));
}

TEST_CASE("each encoding of a glTF primitive reads alike") {
    Glb glb;
    SECTION("quantized and interleaved") {
        glb.add(packed<std::uint8_t>({0, 0, 0, 9, 255, 0, 0, 9, 0, 255, 0, 9, 0, 0, 255, 9}),
                R"("componentType": 5121, "normalized": true, "type": "VEC3", "count": 4)", R"(, "byteStride": 4)");
        glb.primitive = R"("attributes": {"POSITION": 2}, "indices": 1)";
        check_tetrahedron(glb.read(R"({"mesh": 0, "scale": [1, 2, 3]})"));
    }
    SECTION("strip") {
        glb.add(packed<std::uint16_t>({0, 2, 1, 3, 0, 2}), R"("componentType": 5123, "type": "SCALAR", "count": 6)");
        glb.primitive = R"("attributes": {"POSITION": 0}, "indices": 2, "mode": 5)";
        check_tetrahedron(glb.read());
    }
    SECTION("meshopt") {
        std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(4, 12));
        bytes.resize(meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), kCorners.data(), 4, 12));
        glb.views +=
            fmt::format(R"(, {{"buffer": 1, "byteLength": 48, "extensions": {{"EXT_meshopt_compression": {{"buffer": 0,
            "byteOffset": {}, "byteLength": {}, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"}}}}}})",
                        glb.binary.size(), bytes.size());
        glb.accessors += R"(, {"bufferView": 2, "componentType": 5126, "type": "VEC3", "count": 4})";
        glb.binary += packed(bytes) + std::string(-bytes.size() % 4, '\0');
        glb.more_buffers = R"(, {"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})";
        glb.primitive = R"("attributes": {"POSITION": 2}, "indices": 1)";
        check_tetrahedron(glb.read());
    }
    SECTION("Draco") {
        draco::TriangleSoupMeshBuilder builder;
        builder.Start(4);
        for (const auto type : {draco::GeometryAttribute::NORMAL, draco::GeometryAttribute::POSITION}) {
            const int id = builder.AddAttribute(type, 3, draco::DT_FLOAT32);
            const auto at = [&](int corner) { return &kCorners[3 * (id == 0 ? corner / 3 : kIndices[corner])]; };
            for (int i = 0; i < 4; ++i)
                builder.SetAttributeValuesForFace(id, draco::FaceIndex(i), at(3 * i), at(3 * i + 1), at(3 * i + 2));
        }
        draco::Encoder encoder;
        encoder.SetEncodingMethod(GENERATE(draco::MESH_EDGEBREAKER_ENCODING, draco::MESH_SEQUENTIAL_ENCODING));
        draco::EncoderBuffer bytes;
        REQUIRE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &bytes).ok());
        glb.add({bytes.data(), bytes.size()}, R"("componentType": 5126, "type": "VEC3", "count": 1)");
        glb.accessors +=
            R"(, {"componentType": 5126, "type": "VEC3", "count": 12}, {"componentType": 5125, "type": "SCALAR", "count": 12})";
        glb.primitive = R"("attributes": {"POSITION": 3}, "indices": 4,
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": 2, "attributes": {"POSITION": 1}}})";
        check_tetrahedron(glb.read());
    }
}

TEST_CASE("skins and morph targets give the pose at rest") {
    Glb glb;
    glb.add(packed<std::uint8_t>({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0}),
            R"("componentType": 5121, "type": "VEC4", "count": 4)");
    glb.add(packed<float>({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}),
            R"("componentType": 5126, "type": "VEC4", "count": 4)");
    glb.add(packed<std::uint32_t>({1}), R"("componentType": 5125, "type": "SCALAR", "count": 1)");
    glb.accessors += R"(, {"componentType": 5126, "type": "VEC3", "count": 4, "sparse": {"count": 1,
        "indices": {"bufferView": 4, "componentType": 5125}, "values": {"bufferView": 0, "byteOffset": 12}}})";
    glb.primitive =
        R"("attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "indices": 1, "targets": [{"POSITION": 5}])";
    glb.more_members = R"(, "skins": [{"joints": [1, 2]}])";
    const Level level = glb.read(
        R"({"mesh": 0, "skin": 0, "weights": [0.25], "translation": [50, 0, 0]}, {}, {"translation": [0, 0, 4]})");
    check_box(level.mesh, Vec3(0), {1.25, 2, 5});
}

TEST_CASE("100,000 GPU instances are all placed") {
    std::vector<float> moves;
    for (int i = 0; i < 100'000; ++i) moves.insert(moves.end(), {2.0F * i, 0, 0});
    Glb glb;
    glb.add(packed(moves), R"("componentType": 5126, "type": "VEC3", "count": 100000)");
    const Level level = glb.read(
        R"({"mesh": 0, "scale": [1, 2, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}})");
    CHECK(level.mesh.faces.size() == 400'000);
    check_box(level.mesh, Vec3(0), {199'999, 4, 3});
}

TEST_CASE("a broken glTF is refused with its cause") {
    Glb glb;
    const std::string whole = glb.file(R"({"mesh": 0})");
    for (std::size_t size = 4; size < whole.size(); ++size)
        REQUIRE_THROWS_AS(read_text("a.glb", whole.substr(0, size)), InputError);
    CHECK_THROWS_WITH(glb.read(R"({"mesh": 3})"), ContainsSubstring("mesh 3 does not exist"));
    CHECK_THROWS_WITH(glb.read(R"({"mesh": 0, "scale": [1, 2]})"), ContainsSubstring("scale needs 3 numbers"));
    CHECK_THROWS_WITH(glb.read(R"({"children": [1]}, {"mesh": 0, "children": [1]})"),
                      ContainsSubstring("own ancestor"));
    CHECK_THROWS_WITH(glb.read(std::string(100'000, '[') + std::string(100'000, ']')),
                      ContainsSubstring("nests deeper"));

    glb.add(packed<std::uint32_t>({0, 1, 4}), R"("componentType": 5125, "type": "SCALAR", "count": 3)");
    glb.add(packed(kIndices), R"("componentType": 5125, "type": "SCALAR", "count": 15)");
    glb.primitive = R"("attributes": {"POSITION": 0}, "indices": 2)";
    CHECK_THROWS_WITH(glb.read(), ContainsSubstring("vertex 4"));
    glb.primitive = R"("attributes": {"POSITION": 0}, "indices": 3)";
    CHECK_THROWS_WITH(glb.read(), ContainsSubstring("past its buffer view"));
    glb.more_members = R"(, "extensionsRequired": ["EXT_voxels"])";
    CHECK_THROWS_WITH(glb.read(), ContainsSubstring("EXT_voxels"));
}

TEST_CASE("a small file that would place billions of triangles is refused") {
    Glb glb;
    glb.add(std::string(300'000, '\0'), R"("componentType": 5121, "type": "SCALAR", "count": 300000)");
    glb.accessors += R"(, {"componentType": 5126, "type": "VEC3", "count": 100000})";
    glb.primitive = R"("attributes": {"POSITION": 0}, "indices": 2)";
    CHECK_THROWS_WITH(
        glb.read(R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 3}}}})"),
        ContainsSubstring("past the limit"));
}

constexpr std::string_view kYard = R"(
    {"name": "Walls", "extras": {"tag": "Obstacle"}, "children": [1, 2]},
    {"name": "North-col.001", "mesh": 0, "children": [3]}, {"name": "UCX_South_01", "children": [4]},
    {"name": "Poster[1]", "mesh": 0}, {"mesh": 0}, {"name": "Bush", "mesh": 0, "extras": {"Tags": ["Soft", "Green"]}},
    {"name": "Spawns", "children": [7, 8]}, {"name": "Red", "translation": [1, 2, 3], "children": [9]},
    {"name": "SpawnBlue", "translation": [4, 5, 6]}, {"mesh": 0, "translation": [0, 9, 0]})";

std::string chosen(const LevelOptions& options) {
    std::string names;
    for (const LevelObject& object : Glb().read(kYard, options).objects)
        if (object.face_count > 0) names += object.name + " ";
    return names;
}

TEST_CASE("objects are chosen by name, tag and collider naming, and children follow") {
    LevelOptions options;
    options.tags = {"Obstacle"};
    CHECK(chosen(options) == "North-col.001 Poster[1] UCX_South_01 ");
    options.include = {"B?sh"};
    options.exclude = {"North*"};
    CHECK(chosen(options) == "UCX_South_01 Bush ");
    options = {};
    options.include = {"Poster[1]", "Typo"};
    options.tags = {"Green"};
    CHECK(chosen(options) == "Poster[1] Bush ");
    CHECK(Glb().read(kYard, options).warnings == std::vector<std::string>{"--include 'Typo' matches no object"});
    options = {};
    options.collision_only = true;
    CHECK(chosen(options) == "North-col.001 UCX_South_01 ");
    options.include = {"Roof"};
    CHECK_THROWS_WITH(chosen(options),
                      ContainsSubstring("the objects are Walls, North") && ContainsSubstring("Obstacle"));

    for (const char* name : {"UBX_Box", "USP_Ball_02", "a_COL", "a-convcolonly 2", "a$colonly b"})
        CHECK(is_collider_name(name));
    for (const char* name : {"protocol", "a-color", "col", "UCX", "7"}) CHECK_FALSE(is_collider_name(name));
}

TEST_CASE("markers are the chosen nodes that do more than group others") {
    const Scratch scratch;
    LevelOptions options;
    options.include = {"Spawn*"};
    const std::vector<Marker> markers = read_markers(scratch.write("a.glb", Glb().file(kYard)), options);
    REQUIRE(markers.size() == 2);
    CHECK((markers[0].name == "Red" && markers[0].position == Vec3(1, 2, 3)));
    CHECK((markers[1].name == "SpawnBlue" && markers[1].position == Vec3(4, 5, 6)));

    const Path bare = scratch.write("b.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"name": "Start"}]})");
    CHECK(read_markers(bare).size() == 1);
    CHECK_THROWS_WITH(read_markers(bare, options), ContainsSubstring("Start"));
    CHECK(read_level(std::vector{scratch / "a.glb", bare}).warnings.size() == 1);
}

}  // namespace
}  // namespace kiln::test
