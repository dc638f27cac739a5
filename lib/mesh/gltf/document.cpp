#include "mesh/gltf/document.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <meshoptimizer.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "mesh/readers/text_scanner.h"

namespace kiln::gltf {
namespace {

using Json = nlohmann::json;

constexpr int kMaxNesting = 200;
constexpr std::uint32_t kMagic = 0x46546C67, kJsonChunk = 0x4E4F534A, kBinaryChunk = 0x004E4942;
constexpr const char* kMeshoptNames[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};

std::uint32_t take_word(std::string_view& bytes) {
    std::uint32_t word = 0;
    if (bytes.size() < sizeof word) fail("it is cut short");
    std::memcpy(&word, bytes.data(), sizeof word);
    bytes.remove_prefix(sizeof word);
    return word;
}

std::string join(std::string json, std::string_view binary) {
    json.append(-json.size() % 4, ' ');
    const std::size_t padded = (binary.size() + 3) / 4 * 4, size = 20 + json.size() + (binary.empty() ? 0 : 8 + padded);
    if (size > UINT32_MAX) throw InputError("is past glTF's limit of 4 GB; export the level in parts");
    std::string glb;
    glb.reserve(size);
    const auto add_words = [&](std::initializer_list<std::size_t> words) {
        for (const std::uint32_t word : words) glb.append(reinterpret_cast<const char*>(&word), sizeof word);
    };
    add_words({kMagic, 2, size, json.size(), kJsonChunk});
    glb += json;
    if (!binary.empty()) add_words({padded, kBinaryChunk});
    glb.append(binary).resize(size);
    return glb;
}

/// Copying and printing JSON recurse, so depth is checked first.
void check_nesting(const Json& value, int depth) {
    if (depth > kMaxNesting) throw InputError(fmt::format("its JSON nests deeper than the limit of {}", kMaxNesting));
    for (const Json& child : value)
        if (child.is_structured()) check_nesting(child, depth + 1);
}

const Json* meshopt_extension(const Json& owner) {
    if (const auto extensions = owner.find("extensions"); extensions != owner.end())
        for (const char* name : kMeshoptNames)
            if (extensions->contains(name)) return &extensions->at(name);
    return nullptr;
}

std::vector<unsigned char> decode_meshopt(const Json& extension, const tinygltf::Model& model) {
    const auto& buffer = item(model.buffers, extension.at("buffer"), "buffer").data;
    const std::size_t offset = extension.value("byteOffset", std::size_t{0}), size = extension.at("byteLength");
    const std::size_t count = extension.at("count"), stride = extension.at("byteStride");
    const std::string mode = extension.at("mode"), filter = extension.value("filter", "NONE");
    // meshoptimizer asserts these. None of its codecs packs more than 1024 bytes into one.
    const bool layout_fits = mode != "TRIANGLES" && mode != "INDICES"
                                 ? stride > 0 && stride <= 256 && stride % 4 == 0
                                 : (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
    if (offset > buffer.size() || size > buffer.size() - offset || !layout_fits || count > 1024 * size / stride)
        fail("a meshopt view has impossible sizes");

    std::vector<unsigned char> data(count * stride);
    int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
    if (decode(data.data(), count, stride, buffer.data() + offset, size) != 0)
        fail("its meshopt data is damaged, or from a codec newer than this build's meshoptimizer");
    if (filter == "EXPONENTIAL" && stride % 4 == 0)
        meshopt_decodeFilterExp(data.data(), count, stride);
    else if (filter == "QUATERNION" && stride == 8)
        meshopt_decodeFilterQuat(data.data(), count, stride);
    else if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(data.data(), count, stride);
    else if (filter != "NONE" && filter != "COLOR")
        fail("a meshopt view has the unusable filter " + in_quotes(filter));
    return data;
}

}  // namespace

void fail(std::string_view cause) {
    throw InputError(fmt::format("is not valid glTF: {}; copy or export it again", cause));
}

std::optional<Parts> split(std::string_view content) {
    if (!content.starts_with("glTF")) return Parts{content, {}};
    std::string_view rest = content.substr(4);
    if (take_word(rest) == 1) return {};
    const std::size_t size = take_word(rest);
    if (size > content.size() || size < 12)
        fail(fmt::format("it has {} bytes, but its header promises {}", content.size(), size));
    Parts parts;
    for (rest = rest.substr(0, size - 12); rest.size() >= 8;) {
        const std::uint32_t length = take_word(rest), type = take_word(rest);
        if (length > rest.size()) fail("a chunk is cut short");
        if (type == kJsonChunk) parts.json = rest.substr(0, length);
        if (type == kBinaryChunk) parts.binary = rest.substr(0, length);
        rest.remove_prefix(length);
    }
    return parts;
}

Json parse(std::string_view json) {
    Json document = Json::parse(TextScanner(json).remaining());
    check_nesting(document, 1);
    return document;
}

void check_extensions(const Json& document) {
    constexpr std::string_view kAccepted[] = {
        // Implemented.
        "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization",
        "EXT_mesh_gpu_instancing",
        // Prefixes of those that leave geometry alone.
        "KHR_materials_", "EXT_materials_", "ADOBE_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_",
        "MSFT_packing_", "KHR_lights_", "EXT_lights_", "KHR_technique", "KHR_animation_", "KHR_audio", "KHR_xmp"};
    for (const std::string name : document.value("extensionsRequired", Json::array()))
        if (std::ranges::none_of(kAccepted, [&](std::string_view prefix) { return name.starts_with(prefix); }))
            throw InputError("requires the unsupported glTF extension " + in_quotes(name) + "; export it without");
}

tinygltf::Model load_geometry(const Json& document, std::string_view binary, const Path& folder) {
    // tinygltf would read every image, and refuses meshopt's empty fallback buffers, so it gets an edited document.
    Json geometry = {{"asset", {{"version", "2.0"}}}};
    for (const char* key : {"buffers", "bufferViews", "accessors", "meshes"})
        geometry[key] = document.value(key, Json::array());
    for (Json& buffer : geometry["buffers"]) {
        const Json* meshopt = meshopt_extension(buffer);
        const bool is_first = &buffer == &geometry["buffers"][0];
        if ((meshopt != nullptr && meshopt->value("fallback", false)) || (!is_first && !buffer.contains("uri")) ||
            buffer.at("byteLength") == 0)
            buffer = {{"byteLength", 1}, {"uri", "data:application/octet-stream;base64,AA=="}};
    }
    // It follows a primitive's indices to their view unchecked, so the views that Draco leaves out must not matter.
    for (const Json& mesh : geometry["meshes"])
        for (const Json& primitive : mesh.at("primitives"))
            for (const auto& [name, accessor] : primitive.at("attributes").items())
                if (const Json& used = item(geometry["accessors"], accessor, "accessor"); used.contains("bufferView"))
                    item(geometry["bufferViews"], used["bufferView"], "buffer view");
    std::vector<int> indices;
    for (Json& mesh : geometry["meshes"]) {
        for (Json& primitive : mesh["primitives"]) {
            indices.push_back(primitive.value("indices", -1));
            primitive.erase("indices");
        }
    }

    tinygltf::Model model;
    std::string error, warning;
    const std::string glb = join(geometry.dump(), binary);
    if (!tinygltf::TinyGLTF().LoadBinaryFromMemory(&model, &error, &warning,
                                                   reinterpret_cast<const unsigned char*>(glb.data()), glb.size(),
                                                   folder.string(), tinygltf::REQUIRE_VERSION) ||
        !error.empty())
        fail(trimmed(error.substr(0, std::min<std::size_t>(error.find('\n'), 300))));
    auto next_indices = indices.begin();
    for (tinygltf::Mesh& mesh : model.meshes)
        for (tinygltf::Primitive& primitive : mesh.primitives) primitive.indices = *next_indices++;

    for (std::size_t i = 0; i < model.bufferViews.size(); ++i) {
        const Json* extension = meshopt_extension(geometry["bufferViews"][i]);
        if (extension == nullptr) continue;
        std::vector<unsigned char> data = decode_meshopt(*extension, model);
        model.bufferViews[i].buffer = static_cast<int>(model.buffers.size());
        model.bufferViews[i].byteOffset = 0;
        model.buffers.emplace_back().data = std::move(data);
    }
    return model;
}

Bytes view_bytes(const tinygltf::Model& model, int view) {
    const tinygltf::BufferView& found = item(model.bufferViews, view, "buffer view");
    const Bytes buffer = std::as_bytes(std::span(item(model.buffers, found.buffer, "buffer").data));
    if (found.byteOffset > buffer.size() || found.byteLength > buffer.size() - found.byteOffset)
        fail(fmt::format("buffer view {} reaches past its buffer", view));
    return buffer.subspan(found.byteOffset, found.byteLength);
}

}  // namespace kiln::gltf
