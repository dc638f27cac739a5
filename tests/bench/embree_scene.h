#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <cstring>

#include "mesh/corners.h"
#include "mesh/mesh.h"

namespace kiln::bench {

/// A mesh in Embree, which shares no code with the baker.
class EmbreeScene {
public:
    explicit EmbreeScene(const Mesh& mesh) {
        RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
        vertices_ = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                                sizeof(Vec3f), mesh.vertices.size()));
        faces_ = static_cast<Face*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                            sizeof(Face), mesh.faces.size()));
        std::ranges::copy(mesh.vertices, vertices_);
        std::ranges::copy(mesh.faces, faces_);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene_, geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene_);
    }
    EmbreeScene(const EmbreeScene&) = delete;
    ~EmbreeScene() {
        rtcReleaseScene(scene_);
        rtcReleaseDevice(device_);
    }

    /// The distance to the nearest triangle, or `radius` where that is less.
    float distance(const Vec3f& point, float radius) const {
        RTCPointQuery query{point.x, point.y, point.z, 0, radius};
        RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        const auto shrink = [](RTCPointQueryFunctionArguments* arguments) {
            const auto& self = *static_cast<const EmbreeScene*>(arguments->userPtr);
            const Face& face = self.faces_[arguments->primID];
            RTCPointQuery& asked = *arguments->query;
            const Vec3f at(asked.x, asked.y, asked.z);
            const float found = glm::distance(
                at, closest(at, self.vertices_[face[0]], self.vertices_[face[1]], self.vertices_[face[2]]));
            if (!(found < asked.radius)) return false;
            asked.radius = found;
            return true;
        };
        rtcPointQuery(scene_, &query, &context, shrink, const_cast<EmbreeScene*>(this));
        return query.radius;
    }

    enum class Seen { kSky, kFront, kBack };

    Seen look(const Vec3f& from, const Vec3f& along) const {
        RTCRayHit cast{};
        cast.ray = {from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, std::numeric_limits<float>::infinity(),
                    ~0U,    0,      0};
        cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
        rtcIntersect1(scene_, &cast);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcIntersect1(scene_, &context, &cast);
#endif
        if (cast.hit.geomID == RTC_INVALID_GEOMETRY_ID) return Seen::kSky;
        return glm::dot(Vec3f(cast.hit.Ng_x, cast.hit.Ng_y, cast.hit.Ng_z), along) < 0 ? Seen::kFront : Seen::kBack;
    }

private:
    /// By Voronoi regions with early exits, the usual way and the fastest for one point.
    static Vec3f closest(const Vec3f& p, const Vec3f& a, const Vec3f& b, const Vec3f& c) {
        const Vec3f ab = b - a;
        const Vec3f ac = c - a;
        const float a_ab = glm::dot(ab, p - a);
        const float a_ac = glm::dot(ac, p - a);
        if (a_ab <= 0 && a_ac <= 0) return a;
        const float b_ab = glm::dot(ab, p - b);
        const float b_ac = glm::dot(ac, p - b);
        if (b_ab >= 0 && b_ac <= b_ab) return b;
        const float c_ab = glm::dot(ab, p - c);
        const float c_ac = glm::dot(ac, p - c);
        if (c_ac >= 0 && c_ab <= c_ac) return c;
        const Vec3f weight(b_ab * c_ac - c_ab * b_ac, c_ab * a_ac - a_ab * c_ac, a_ab * b_ac - b_ab * a_ac);
        if (weight.z <= 0 && a_ab >= 0 && b_ab <= 0) return a + ab * (a_ab / (a_ab - b_ab));
        if (weight.y <= 0 && a_ac >= 0 && c_ac <= 0) return a + ac * (a_ac / (a_ac - c_ac));
        if (weight.x <= 0 && b_ac >= b_ab && c_ab >= c_ac)
            return b + (c - b) * ((b_ac - b_ab) / (b_ac - b_ab + c_ab - c_ac));
        return a + (ab * weight.y + ac * weight.z) / (weight.x + weight.y + weight.z);
    }

    RTCDevice device_ = rtcNewDevice(nullptr);
    RTCScene scene_ = rtcNewScene(device_);
    Vec3f* vertices_;
    Face* faces_;
};

}  // namespace kiln::bench
