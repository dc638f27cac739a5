#include "inspect/mesh_probe.h"

#include "bake/shapes.h"
#include "support/catch.h"

namespace kiln::test {

TEST_CASE("among long slivers the probe finds the nearest, and a ray meets each face once") {
    Random random(GENERATE(1U, 2U, 3U));
    Soup soup;
    for (int i = 0; i < 200; ++i) {
        const Vec3 start = random.up_to(10);
        soup.push_back({start, start + random.up_to(0.05), random.up_to(10)});
    }
    const Mesh mesh = mesh_of(soup);
    const MeshProbe probe(mesh);
    for (const SurfacePoint& target : spread_over(mesh, 300)) {
        const Vec3 point = random.up_to(12);
        CHECK(glm::distance(point, probe.closest(point).position) == Approx(distance_to(soup, point)).margin(1e-9));
        int meetings = 0;
        probe.cast(point, glm::normalize(target.position - point), kInfinity, [&](const MeshProbe::Hit& hit) {
            meetings += hit.face == target.face ? 1 : 0;
            return false;
        });
        CHECK(meetings == 1);
    }
}

}  // namespace kiln::test
