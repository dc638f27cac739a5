#include <atomic>
#include <chrono>
#include <thread>

#include "core/files.h"
#include "core/grid.h"
#include "core/parallel.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace kiln {

TEST_CASE("blocks tile negative positions like positive ones") {
    const IndexBox box{{-9, -8, 0}, {-8, 1, 8}};
    CHECK(box.blocks(8) == IndexBox{{-2, -1, 0}, {-1, 1, 1}});
    for_each_index(box, [&](const Index3& at) { CHECK(box.at(box.offset(at)) == at); });
}

TEST_CASE("the band limit is never under the band") {
    for (const double voxel : {0.01, 0.02, 0.03, 0.07, 0.15, 0.3}) {
        const Grid grid{voxel, {}, 64, 3};
        CHECK(grid.band_limit() / voxel >= 3);
        CHECK(grid.band_limit() / voxel < 3.000001);
    }
}

TEST_CASE("files are replaced whole and failures name them") {
    const test::Scratch scratch;
    scratch.write("a", "a longer first text");
    CHECK(MappedFile(scratch.write("a", "second")).text() == "second");
    CHECK(MappedFile(scratch.write("empty", "")).text().empty());
    CHECK_THROWS_WITH(MappedFile(scratch / "absent"), ContainsSubstring("absent"));
    CHECK_THROWS_AS(MappedFile(scratch / "."), InputError);
    CHECK_THROWS_AS(OutputFile("/dev/full").append(bytes_of("x")), MachineError);
}

TEST_CASE("an error in an outer loop does not cut an inner loop short") {
    constexpr std::size_t kSteps = 200;
    std::atomic<std::size_t> steps = 0;
    const auto work_or_fail = [&](std::size_t i) {
        const auto pause = [] { std::this_thread::sleep_for(std::chrono::microseconds(100)); };
        if (i == 0) return parallel_each(kSteps, 1, [&](std::size_t) { ++steps, pause(); });
        while (steps == 0) pause();
        throw MachineError("disk full");
    };
    CHECK_THROWS_AS(parallel_in_order(2, work_or_fail), MachineError);
    CHECK(steps == kSteps);
}

}  // namespace kiln
