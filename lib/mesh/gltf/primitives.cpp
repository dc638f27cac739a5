#include "mesh/gltf/primitives.h"

#include <memory>
#include <numeric>

#include <draco/compression/decode.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <fmt/core.h>

#include "mesh/gltf/accessor.h"
#include "mesh/polygons.h"

namespace kiln::gltf {
namespace {

/// Stops after the attributes that shape a mesh. Normals and texture coordinates follow them and take longer.
class ShapeDecoder : public draco::MeshEdgebreakerDecoder {
protected:
    bool DecodeAllAttributes() override {
        int needed = 0;
        for (int i = 0; i < num_attributes_decoders(); ++i) {
            for (int k = 0; k < attributes_decoder(i)->GetNumAttributes(); ++k) {
                // Joints and weights are generic attributes.
                const auto type = mesh()->attribute(attributes_decoder(i)->GetAttributeId(k))->attribute_type();
                if (type == draco::GeometryAttribute::POSITION || type == draco::GeometryAttribute::GENERIC)
                    needed = i + 1;
            }
        }
        for (int i = 0; i < needed; ++i)
            if (!const_cast<draco::AttributesDecoderInterface*>(attributes_decoder(i))->DecodeAttributes(buffer()))
                return false;
        return true;
    }
};

std::unique_ptr<draco::Mesh> decode_draco(Bytes bytes) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    draco::DecoderBuffer start = buffer;
    draco::DracoHeader header{};
    auto mesh = std::make_unique<draco::Mesh>();
    draco::Status status = draco::PointCloudDecoder::DecodeHeader(&start, &header);
    if (status.ok())
        status = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
                     ? ShapeDecoder().Decode({}, &buffer, mesh.get())
                     : draco::Decoder().DecodeBufferToGeometry(&buffer, mesh.get());
    if (!status.ok()) fail("its Draco data is damaged (" + status.error_msg_string() + ")");
    return mesh;
}

/// One primitive's faces and attributes, whether plain or compressed with Draco.
class Primitive {
public:
    Primitive(const tinygltf::Model& model, const tinygltf::Primitive& source) : model_(model), source_(source) {
        const auto extension = source.extensions.find("KHR_draco_mesh_compression");
        if (extension == source.extensions.end()) return;
        if (!extension->second.Has("bufferView") || !extension->second.Has("attributes"))
            fail("a Draco primitive lacks its buffer view or attributes");
        draco_ids_ = &extension->second.Get("attributes");
        draco_ = decode_draco(view_bytes(model, extension->second.Get("bufferView").GetNumberAsInt()));
    }

    bool has(const std::string& name) const { return source_.attributes.contains(name); }

    Accessor attribute(const std::string& name, int components) {
        if (!has(name)) fail("a primitive lacks " + name);
        const int index = source_.attributes.at(name);
        if (!draco_ || !draco_ids_->Has(name)) {
            if (item(model_.accessors, index, "accessor").bufferView < 0 && !model_.accessors[index].sparse.isSparse)
                fail(name + " has no data");
            return {model_, index, components};
        }
        const draco::PointAttribute* values = draco_->GetAttributeByUniqueId(draco_ids_->Get(name).GetNumberAsInt());
        const int size =
            components * tinygltf::GetComponentSizeInBytes(item(model_.accessors, index, "accessor").componentType);
        if (values == nullptr || values->size() == 0 || values->byte_stride() != size || draco_->num_points() == 0)
            fail("its Draco data does not match its accessor for " + name);
        std::vector<std::byte>& bytes = decoded_.emplace_back(std::size_t{draco_->num_points()} * size);
        for (draco::PointIndex point(0); point < draco_->num_points(); ++point) {
            if (values->mapped_index(point).value() >= values->size()) fail("its Draco data is damaged");
            values->GetMappedValue(point, &bytes[std::size_t{point.value()} * size]);
        }
        return {model_, index, components, bytes};
    }

    std::vector<Face> faces(std::size_t vertex_count) const {
        std::vector<Face> faces;
        if (draco_) {
            faces.reserve(draco_->num_faces());
            for (draco::FaceIndex i(0); i < draco_->num_faces(); ++i)
                faces.push_back({draco_->face(i)[0].value(), draco_->face(i)[1].value(), draco_->face(i)[2].value()});
            return faces;
        }
        std::vector<std::uint32_t> corners(source_.indices < 0 ? vertex_count : 0);
        std::iota(corners.begin(), corners.end(), 0);
        if (source_.indices >= 0) corners = Accessor(model_, source_.indices, 1).indices();
        const bool separate = source_.mode == TINYGLTF_MODE_TRIANGLES;
        if (separate && corners.size() % 3 != 0) fail("a primitive's corners are not a multiple of three");
        faces.reserve(corners.size() / (separate ? 3 : 1));
        for (std::size_t i = 2; i < corners.size(); i += separate ? 3 : 1) {
            Face face{corners[source_.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2], corners[i - 1], corners[i]};
            if (source_.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1) std::swap(face[0], face[1]);
            faces.push_back(face);
        }
        return faces;
    }

private:
    const tinygltf::Model& model_;
    const tinygltf::Primitive& source_;
    std::unique_ptr<draco::Mesh> draco_;
    const tinygltf::Value* draco_ids_ = nullptr;
    std::vector<std::vector<std::byte>> decoded_;
};

bool has_surface(const tinygltf::Primitive& primitive) {
    if (primitive.mode < 0 || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) fail("a primitive has an unknown mode");
    return primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.attributes.contains("POSITION");
}

void apply_skin(Primitive& primitive, std::span<const Transform> joints, std::span<const std::uint32_t> used,
                std::span<Vec3> vertices) {
    // The fourth component sums the weights, which quantized files only round to one.
    std::vector<glm::dvec4> sums(vertices.size(), glm::dvec4(0));
    for (int set = 0; primitive.has(fmt::format("JOINTS_{}", set)); ++set) {
        const Accessor indices = primitive.attribute(fmt::format("JOINTS_{}", set), 4);
        const Accessor weights = primitive.attribute(fmt::format("WEIGHTS_{}", set), 4);
        for (std::size_t i = 0; i < used.size(); ++i) {
            const glm::dvec4 joint = indices.at(used[i]), weight = weights.at(used[i]);
            for (int k = 0; k < 4; ++k)
                if (weight[k] != 0)
                    sums[i] += weight[k] * (item(joints, std::llround(joint[k]), "joint") * glm::dvec4(vertices[i], 1));
        }
    }
    for (std::size_t i = 0; i < used.size(); ++i)
        vertices[i] = sums[i].w != 0 ? Vec3(sums[i]) / sums[i].w : transformed(joints[0], vertices[i]);
}

}  // namespace

double declared_faces(const tinygltf::Model& model, const PosedMesh& posed) {
    double faces = 0;
    for (const tinygltf::Primitive& primitive : item(model.meshes, posed.mesh, "mesh").primitives) {
        if (!has_surface(primitive)) continue;
        const int corners = primitive.indices >= 0 ? primitive.indices : primitive.attributes.at("POSITION");
        faces +=
            item(model.accessors, corners, "accessor").count / (primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3.0 : 1.0);
    }
    return faces;
}

Mesh decode(const tinygltf::Model& model, const PosedMesh& posed) {
    Mesh mesh;
    for (const tinygltf::Primitive& source : model.meshes[posed.mesh].primitives) {
        if (!has_surface(source)) continue;
        Primitive primitive(model, source);
        const Accessor positions = primitive.attribute("POSITION", 3);
        std::vector<Face> faces = primitive.faces(positions.size());
        check_indices(faces, positions.size());
        const std::vector<std::uint32_t> used = compact_indices(faces);

        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.resize(first + used.size());
        const std::span<Vec3> vertices = std::span(mesh.vertices).subspan(first);
        for (std::size_t i = 0; i < used.size(); ++i) vertices[i] = positions.at(used[i]);
        for (std::size_t target = 0; target < std::min(posed.weights.size(), source.targets.size()); ++target) {
            if (posed.weights[target] == 0 || !source.targets[target].contains("POSITION")) continue;
            const Accessor moves(model, source.targets[target].at("POSITION"), 3);
            for (std::size_t i = 0; i < used.size(); ++i)
                vertices[i] += posed.weights[target] * Vec3(moves.at(used[i]));
        }
        if (!posed.joints.empty()) apply_skin(primitive, posed.joints, used, vertices);

        if (mesh.faces.empty())
            mesh.faces = std::move(faces);
        else
            for (const Face& face : faces) mesh.faces.push_back({first + face[0], first + face[1], first + face[2]});
    }
    return mesh;
}

}  // namespace kiln::gltf
