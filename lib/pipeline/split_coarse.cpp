#include "pipeline/split_coarse.h"

#include "core/parallel.h"
#include "formats/sample_boxes.h"

namespace kiln {

void SplitCoarse::coarse(const IndexBox& nodes, std::span<float> out) const {
    // Cubes, because the baker's culling loses by any other shape. The last along each axis takes the odd node.
    constexpr std::int64_t kSide = 32;
    const IndexBox parts = IndexBox{Index3(0), greater(nodes.size() - std::int64_t{1}, Index3(1))}.blocks(kSide);
    parallel_each(parts.count(), 1, [&](std::int64_t number) {
        const Index3 part = parts.at(number);
        IndexBox box{nodes.begin + part * kSide, nodes.end};
        for (int axis = 0; axis < 3; ++axis)
            if (part[axis] + 1 < parts.end[axis]) box.end[axis] = box.begin[axis] + kSide;
        std::vector<float> values(box.count());
        source_.coarse(box, values);
        copy_shared(box, values.data(), nodes, out.data());
    });
}

}  // namespace kiln
