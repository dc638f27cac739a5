#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <random>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "mesh/polygons.h"
#include "reading.h"

namespace kiln::test {
namespace {

/// Turns the outline at random and checks that its triangles all face one way and add up to its area.
void check_triangulation(std::vector<Vec3> outline, std::mt19937& random) {
    std::rotate(outline.begin(), outline.begin() + random() % outline.size(), outline.end());
    double area = 0;
    for (std::size_t i = 0; i < outline.size(); ++i)
        area += glm::cross(outline[i], outline[(i + 1) % outline.size()]).z / 2;
    std::normal_distribution<double> normal;
    const glm::dquat turn = glm::normalize(glm::dquat(normal(random), normal(random), normal(random), normal(random)));
    const glm::dmat3 pose = random() % 2 == 0 ? glm::mat3_cast(turn) : glm::dmat3(1);
    for (Vec3& corner : outline) corner = pose * corner;

    std::vector<std::uint32_t> corners(outline.size());
    std::iota(corners.begin(), corners.end(), 0);
    Polygons polygons;
    polygons.add(corners);
    const Mesh mesh{outline, std::move(polygons).triangulate(outline)};
    double covered = 0;
    for (const Face& face : mesh.faces) {
        const auto [a, b, c] = mesh.corners(face);
        covered += glm::length(glm::cross(b - a, c - a)) / 2;
    }
    REQUIRE(mesh.faces.size() == outline.size() - 2);
    REQUIRE(covered == Approx(std::abs(area)).epsilon(1e-9));
}

TEST_CASE("triangles cover a concave polygon and nothing else") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        CAPTURE(round);
        // A skyline above and below an axis, full of corners that line up or repeat.
        const int width = 1 + static_cast<int>(random() % 12);
        std::vector<Vec3> skyline, star;
        for (int step = 0; step < 2 * width; ++step) {
            const double side = step < width ? -1 : 1, height = side * (1.0 + random() % 3);
            const double x = step < width ? step : 2 * width - step;
            skyline.insert(skyline.end(), {{x, height, 0}, {x - side, height, 0}});
        }
        check_triangulation(skyline, random);
        for (int step = 0; step < width + 3; ++step) {
            const double angle = 2 * std::numbers::pi * step / (width + 3);
            star.push_back((1.0 + random() % 9) * Vec3(std::cos(angle), std::sin(angle), 0));
        }
        check_triangulation(star, random);
        // A square with a hole, joined to it by a slit.
        check_triangulation({{0, 0, 0},
                             {3, 0, 0},
                             {3, 3, 0},
                             {0, 3, 0},
                             {0, 0, 0},
                             {1, 1, 0},
                             {1, 2, 0},
                             {2, 2, 0},
                             {2, 1, 0},
                             {1, 1, 0}},
                            random);
        check_triangulation({{1, 2, 0},
                             {1, 1, 0},
                             {0, 1, 0},
                             {0, -2, 0},
                             {2, -2, 0},
                             {2, 0, 0},
                             {3, 0, 0},
                             {3, 3, 0},
                             {2, 3, 0},
                             {2, 2, 0}},
                            random);
    }
}

TEST_CASE("a polygon may have as many corners as the limit, and no more") {
    std::mt19937 random(2);
    std::vector<Vec3> gear;
    for (std::size_t i = 0; i < kMaxPolygonCorners; ++i) {
        const double angle = 2 * std::numbers::pi * i / kMaxPolygonCorners;
        gear.push_back((1000.0 + i % 2) * Vec3(std::cos(angle), std::sin(angle), 0));
    }
    check_triangulation(gear, random);
    CHECK_THROWS_WITH(Polygons().add(std::vector<std::uint32_t>(kMaxPolygonCorners + 1)), ContainsSubstring("limit"));
}

const std::string kVertexLines = "0 0 0\n1 0 0\n0 2 0\n0 0 3\n", kFaceLines = "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n";
const std::string kObjVertices = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\n",
                  kObjFaces = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

std::string ply_header(std::string_view format, std::string_view faces = "face 4") {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        "element {}\nproperty list int int vertex_indices\nend_header\n",
        format, faces);
}

std::string binary_ply(bool big_endian) {
    std::string body = packed(kCorners);
    for (int i = 0; i < 12; i += 3) body += packed<std::uint32_t>({3, kIndices[i], kIndices[i + 1], kIndices[i + 2]});
    for (auto word = body.begin(); big_endian && word != body.end(); word += 4) std::reverse(word, word + 4);
    return ply_header(big_endian ? "binary_big_endian" : "binary_little_endian") + body;
}

std::string stl(bool binary) {
    std::string file = binary ? fmt::format("{:80}", "solid") + packed<std::uint32_t>({4}) : "solid tip\n";
    for (std::size_t i = 0; i < kIndices.size(); ++i) {
        const float* at = &kCorners[3 * kIndices[i]];
        if (i % 3 == 0) file += binary ? std::string(12, '\0') : "facet normal 0 0 0\nouter loop\n";
        file += binary ? packed<float>({at, at + 3}) : fmt::format("vertex {} {} {}\n", at[0], at[1], at[2]);
        if (i % 3 == 2) file += binary ? std::string(2, '\0') : "endloop\nendfacet\n";
    }
    return binary ? file : file + "endsolid";
}

std::string chunk(std::uint16_t kind, const std::string& body) {
    return packed<std::uint16_t>({kind}) + packed<std::uint32_t>({static_cast<std::uint32_t>(body.size() + 6)}) + body;
}

/// The tetrahedron "tip", saved with its origin at x = 1.
std::string three_ds(const std::string& keyframer = "") {
    const std::string mesh = chunk(0x4110, packed<std::uint16_t>({4}) + packed(kCorners)) +
                             chunk(0x4160, packed<float>({1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0})) +
                             chunk(0x4120, packed<std::uint16_t>({4, 0, 2, 1, 0, 0, 1, 3, 0, 0, 3, 2, 0, 1, 2, 3, 0}));
    return chunk(0x4D4D,
                 chunk(0x3D3D, chunk(0x4000, std::string("tip", 4) + chunk(0x4100, mesh))) + chunk(0xB000, keyframer));
}

std::string three_ds_node(const std::string& object, std::uint16_t id, std::uint16_t parent, float x) {
    return chunk(0xB002,
                 chunk(0xB030, packed<std::uint16_t>({id})) +
                     chunk(0xB010, object + '\0' + packed<std::uint16_t>({0, 0, parent})) +
                     chunk(0xB020, packed<std::uint16_t>({0, 0, 0, 0, 0, 1, 0, 0, 0, 0}) + packed<float>({x, 0, 0})));
}

/// Z up, in inches, at `x` inches from the origin.
std::string fbx(double x) {
    return fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXVersion: 7400
}}
GlobalSettings:  {{
    Properties70:  {{
        P: "UpAxis", "int", "Integer", "",2
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "UnitScaleFactor", "double", "Number", "",2.54
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *12 {{
            a: 0,0,0,1,0,0,0,2,0,0,0,3
        }}
        PolygonVertexIndex: *12 {{
            a: 0,2,-2,0,1,-4,0,3,-3,1,2,-4
        }}
    }}
    Model: 2, "Model::Tip", "Mesh" {{
        Properties70:  {{
            P: "Lcl Translation", "Lcl Translation", "", "A",{},0,0
            P: "RotationPivot", "Vector3D", "Vector", "",1,1,1
            P: "Tag", "KString", "", "U", "Rock"
            P: "UDP3DSMAX", "KString", "", "U", "mass = 3&cr;&lf;tags = Hard, Grey&cr;&lf;"
        }}
    }}
}}
Connections:  {{
    C: "OO",2,0
    C: "OO",1,2
}})",
                       x);
}

const std::string kCollada = R"(<?xml version="1.0"?><COLLADA version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 1 0 0 0 2 0 0 0 3</float_array><technique_common>
<accessor source="#a" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="4">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node id="n" name="Tip"><scale>-1 1 1</scale>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)";

TEST_CASE("each way to write the tetrahedron reads alike") {
    const std::vector<std::pair<std::string, std::string>> files{
        {"a.obj", kObjVertices + kObjFaces},
        {"faces_first.obj", kObjFaces + kObjVertices},
        {"NOTEPAD.OBJ",
         "\xEF\xBB\xBFv 0 0 0\r\n\r\n\tV +1,0 0 0 # x\r\n  v 0 2e0 0 1 1 1\rv 0 0 \\\r\n3\r\nvn 0 1 0\nl 1 2\n"
         "f -4/1 -2/1 -3/1\r\nf 1//1 2//1 4//1\r\n f 1/1/1 4/1/1 3/1/1\r\nf 2 3 4"},
        {"a.off", "COFF\n# made by a test\n4 4 0\n" + kVertexLines + kFaceLines},
        {"text.ply", ply_header("ascii") + kVertexLines + kFaceLines},
        {"strips.ply", ply_header("ascii", "tristrips 1") + kVertexLines + "9 0 2 1 3 -1 1 3 0 2\n"},
        {"little.ply", binary_ply(false)},
        {"big.ply", binary_ply(true)},
        {"text.stl", stl(false)},
        {"binary.stl", stl(true)}};
    for (const auto& [name, content] : files) {
        CAPTURE(name);
        const Level level = read_text(name, content);
        CHECK(level.warnings.empty());
        CHECK(level.rounding == 0);
        CHECK(level.mesh.vertices.size() == (name.ends_with("stl") ? 12 : 4));
        check_tetrahedron(level);
    }
}

TEST_CASE("text coordinates keep double precision") {
    CHECK(read_text("far.obj", "v 1000000.03 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3").mesh.bounds().max.x == 1000000.03);
}

TEST_CASE("a file that is cut anywhere is refused") {
    const std::vector<std::pair<std::string, std::string>> files{
        {"cut.off", "OFF 4 4 0\n" + kVertexLines + kFaceLines.substr(0, kFaceLines.size() - 1)},
        {"cut.ply", ply_header("ascii") + kVertexLines + kFaceLines.substr(0, kFaceLines.size() - 1)},
        {"cut.ply", binary_ply(true)},
        {"cut.stl", stl(false)},
        {"cut.stl", stl(true)},
        {"cut.3ds", three_ds()},
        {"cut.fbx", fbx(0)},
        {"cut.dae", kCollada},
        {"cut.dxf",
         "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n11\n1\n22\n1\n13\n0\n0\n3DFACE\n10\n0\n11\n2\n22\n2\n23\n3\n0\nENDSEC\n0"
         "\nEOF"}};
    for (const auto& [name, content] : files) {
        CHECK_NOTHROW(read_text(name, content));
        for (std::size_t size = 0; size < content.size(); size += content.size() > 600 ? 37 : 1) {
            CAPTURE(size);
            REQUIRE_THROWS_WITH(read_text(name, content.substr(0, size)), ContainsSubstring(name));
        }
    }
}

TEST_CASE("a broken file is refused with its cause") {
    const std::vector<std::array<std::string, 3>> files{
        {"a.obj", "v 0 nan 0\n", "line 1: a coordinate is not a finite number"},
        {"a.obj", kObjVertices + "f 1 2 9\n" + kObjFaces, "line 5: a face uses vertex 9"},
        {"a.obj", kObjVertices + kObjFaces + "f 1 2", "cut short"},
        {"a.obj", "v0 0 0\n" + kObjVertices + kObjFaces, "'v0' is not an OBJ statement"},
        {"a.obj", kObjVertices + "surf 0 1 0 1 1 2 3 4\n", "free-form"},
        {"a.obj", kObjVertices, "holds no faces"},
        {"a.obj", std::string("\xFF\xFEv\0", 4), "UTF-16"},
        {"a.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"a.off", "OFF\n999999999999 1 0\n", "too short"},
        {"a.ply", ply_header("ascii", "face 3") + kVertexLines + kFaceLines, "more than the header counts"},
        {"a.ply", ply_header("ascii", "face 1") + kVertexLines + "4 0 1 2 70000\n", "vertex 70000"},
        {"a.3ds", three_ds(three_ds_node("tip", 0, 7, 0)), "parent does not exist"},
        {"a.max", "not a mesh", "cannot be read as a mesh"}};
    for (const auto& [name, content, cause] : files)
        CHECK_THROWS_WITH(read_text(name, content), ContainsSubstring(cause));
}

TEST_CASE("a crash inside Assimp is a message") {
    // Assimp recurses once for each frame, until its stack overflows.
    CHECK_THROWS_WITH(read_text(
                          "a.x", "xof 0302txt 0032\n" +
                                     [] {
                                         std::string frames;
                                         for (int depth = 0; depth < 200'000; ++depth) frames += "Frame a {";
                                         return frames;
                                     }()),
                      ContainsSubstring("a.x") && ContainsSubstring("export it again"));
}

TEST_CASE("declared units and axes give metres with Y up, unless options override them") {
    const Level inches = read_text("a.fbx", fbx(10));
    check_box(inches.mesh, 0.0254 * Vec3(10, 0, -2), 0.0254 * Vec3(11, 3, 0));
    CHECK(volume(inches.mesh) > 0);
    REQUIRE(inches.objects.size() == 1);
    CHECK(inches.objects[0].name == "Tip");
    CHECK(inches.objects[0].tags == std::vector<std::string>{"Hard", "Grey", "Rock"});

    const Level mirrored = read_text("a.dae", kCollada);
    check_box(mirrored.mesh, {-0.01, 0, -0.02}, {0, 0.03, 0});
    CHECK(volume(mirrored.mesh) == Approx(1e-6));
    CHECK(mirrored.objects.back().name == "Tip");
    check_box(read_text("a.3ds", three_ds()).mesh, {0, 0, -2}, {1, 3, 0});

    LevelOptions options;
    options.scale = 1;
    options.up = UpAxis::kY;
    check_tetrahedron(read_text("a.fbx", fbx(0), options));
    check_tetrahedron(read_text("a.3ds", three_ds(), options));
    check_box(read_text("a.dae", kCollada, options).mesh, {-1, 0, 0}, {0, 2, 3});
    options.scale = 2;
    options.up = UpAxis::kZ;
    options.flip = true;
    const Level turned = read_text("a.obj", kObjVertices + kObjFaces, options);
    check_box(turned.mesh, {0, 0, -4}, {2, 6, 0});
    CHECK(volume(turned.mesh) == Approx(-8));
}

TEST_CASE("a 3DS keyframer places instances, also where a child comes before its parent") {
    const Level level =
        read_text("a.3ds", three_ds(three_ds_node("tip", 0, 0xFFFF, 1) + three_ds_node("tip", 1, 2, 10) +
                                    three_ds_node("$$$DUMMY", 2, 0xFFFF, 100)));
    CHECK(level.mesh.faces.size() == 8);
    check_box(level.mesh, {0, 0, -2}, {110, 3, 0});
}

TEST_CASE("rounding that would show at the voxel size is refused") {
    const Level far = read_text("far.fbx", fbx(40000000.3));
    CHECK(std::abs(far.mesh.bounds().min.x - 0.0254 * 40000000.3) <= far.rounding);
    CHECK_THROWS_WITH(check_precision(far, 0.05), ContainsSubstring("far.fbx") && ContainsSubstring("glTF"));
    CHECK_NOTHROW(check_precision(far, 20));
    CHECK_NOTHROW(check_precision(read_text("near.fbx", fbx(1000)), 0.01));
}

TEST_CASE("OBJ objects keep their faces, and serve as markers") {
    const Scratch scratch;
    const Path file = scratch.write(
        "a.obj", "o Big rock\n" + kObjVertices + "f 1 3 2\no B\ng x\nf 1 2 4\no Big rock\nf 1 4 3\no Spawn\nv 7 8 9\n");
    LevelOptions options;
    options.include = {"Big rock"};
    CHECK(read_level({&file, 1}, options).mesh.faces.size() == 2);
    options.include = {"B"};
    CHECK(read_level({&file, 1}, options).mesh.faces.size() == 1);
    options.include = {"Spawn", "B"};
    const std::vector<Marker> markers = read_markers(file, options);
    REQUIRE(markers.size() == 2);
    CHECK(markers[0].position == Vec3(0.5, 0, 1.5));
    CHECK(markers[1].position == Vec3(7, 8, 9));
}

TEST_CASE("several files form one level, and a broken one leaves none") {
    const Scratch scratch;
    std::vector<Path> files{scratch.write("a.obj", kObjVertices + kObjFaces), scratch.write("b.stl", stl(true))};
    const Level level = read_level(files);
    CHECK(volume(level.mesh) == Approx(2));
    CHECK(level.objects[1].name == "b");
    CHECK(level.objects[1].first_face == 4);
    files.push_back(scratch.write("c.obj", kObjVertices));
    CHECK_THROWS_WITH(read_level(files), ContainsSubstring("c.obj"));
}

}  // namespace
}  // namespace kiln::test
