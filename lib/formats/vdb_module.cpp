#include "formats/vdb_module.h"

#include <cmath>
#include <cstring>
#include <sstream>

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/stream.hpp>

#define NANOVDB_USE_OPENVDB
#if __has_include(<nanovdb/tools/CreateNanoGrid.h>)
#include <nanovdb/io/IO.h>
#include <nanovdb/tools/CreateNanoGrid.h>
#include <nanovdb/tools/GridValidator.h>
#elif __has_include(<nanovdb/util/OpenToNanoVDB.h>)
#include <nanovdb/util/GridValidator.h>
#include <nanovdb/util/IO.h>
#include <nanovdb/util/OpenToNanoVDB.h>
#else
#define KILN_WITHOUT_NANOVDB
#endif

#include "core/error.h"

namespace kiln {
namespace {

using ByteStream = boost::iostreams::stream<boost::iostreams::array_source>;

template <class Vector>
Vec3 vector_of(const Vector& v) {
    return {v[0], v[1], v[2]};
}

/// A level set of either library, whose trees answer to the same names.
template <class Owner, class Tree>
class TreeLevelSet : public LevelSet {
public:
    TreeLevelSet(Owner owner, const Tree& tree) : owner_(std::move(owner)), tree_(tree) {
        background = tree.background();
    }

    std::uint32_t read_brick(const Index3& brick, Brick& out) const override {
        const glm::ivec3 first = glm::ivec3(brick) * kBrickSide;
        // OpenVDB 10 declares the const probeLeaf of a root, and never defines it.
        const typename Tree::LeafNodeType* leaf = nullptr;
        if constexpr (requires { tree_.root().probeConstLeaf({}); })
            leaf = tree_.root().probeConstLeaf({first.x, first.y, first.z});
        else
            leaf = tree_.root().probeLeaf({first.x, first.y, first.z});
        if (leaf == nullptr)
            return tree_.getValue({first.x, first.y, first.z}) < 0 ? BrickSet::kInside : BrickSet::kOutside;
        for (std::uint32_t n = 0; n < kBrickSamples; ++n) {
            const float value = leaf->getValue(n);
            const bool exact = leaf->valueMask().isOn(n) && !std::isnan(value);
            out[(n >> 6) + (n & 0x38) + 64 * (n & 7)] = exact ? value : value < 0 ? -background : background;
        }
        return 0;
    }

private:
    Owner owner_;
    const Tree& tree_;
};

/// `to_world` maps a voxel's index to its position.
template <class Bounds, class ToWorld>
void place(LevelSet& level_set, const Bounds& active, const Vec3& voxel_size, ToWorld to_world) {
    constexpr double kFar = 1 << 20;
    constexpr double kTolerance = 1e-6;
    level_set.voxel_size = voxel_size.x;
    level_set.offset = to_world(Vec3(0));
    if (!active.empty()) level_set.active = {Index3(vector_of(active.min())), Index3(vector_of(active.max()) + 1.0)};
    for (int axis = 0; axis < 3; ++axis) {
        Vec3 index(0);
        index[axis] = kFar;
        const Vec3 error = (to_world(index) - level_set.offset) / voxel_size.x - index;
        if (!(glm::length(error) < kTolerance * kFar))
            throw InputError("its grid is turned or its voxels are not cubes; resample it on a plain grid");
    }
}

openvdb::FloatGrid::Ptr read_grid(Bytes file) {
    openvdb::initialize();
    ByteStream stream(reinterpret_cast<const char*>(file.data()), file.size());
    // OpenVDB itself reads on past the end of a file.
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    const openvdb::GridPtrVecPtr grids = openvdb::io::Stream(stream, /*delayLoad=*/false).getGrids();
    openvdb::FloatGrid::Ptr chosen;
    for (const openvdb::GridBase::Ptr& base : *grids) {
        const auto grid = openvdb::gridPtrCast<openvdb::FloatGrid>(base);
        if (grid && grid->getGridClass() == openvdb::GRID_LEVEL_SET && (!chosen || grid->getName() == "surface"))
            chosen = grid;
    }
    if (!chosen) throw InputError("it holds no level set of floats; convert its grid to one");
    return chosen;
}

std::unique_ptr<LevelSet> read_open(Bytes file) {
    const openvdb::FloatGrid::Ptr grid = read_grid(file);
    auto level_set = std::make_unique<TreeLevelSet<openvdb::FloatGrid::Ptr, openvdb::FloatTree>>(grid, grid->tree());
    place(*level_set, grid->evalActiveVoxelBoundingBox(), vector_of(grid->voxelSize()),
          [&](const Vec3& index) { return vector_of(grid->indexToWorld(openvdb::Vec3d(index.x, index.y, index.z))); });
    return level_set;
}

#ifdef KILN_WITHOUT_NANOVDB
constexpr const char* kNoNanoVdb = "this build has no NanoVDB; use .vdb, or build against an OpenVDB that includes it";

std::unique_ptr<LevelSet> read_nano(Bytes /*file*/) { throw InputError(kNoNanoVdb); }
#else
/// NanoVDB leaves the padding of its nodes as it finds it, and the file must not depend on that.
struct ZeroedBuffer : nanovdb::HostBuffer {
    static ZeroedBuffer create(std::uint64_t size, const ZeroedBuffer* /*pool*/) {
        ZeroedBuffer buffer{HostBuffer::create(size)};
        std::memset(buffer.data(), 0, size);
        return buffer;
    }
};

// Only extremes are kept as statistics: averages are summed in parallel, and so would differ from run to run.
#if __has_include(<nanovdb/tools/CreateNanoGrid.h>)
auto to_nano(const openvdb::FloatGrid& grid) {
    return nanovdb::tools::createNanoGrid<openvdb::FloatGrid, float, ZeroedBuffer>(grid,
                                                                                   nanovdb::tools::StatsMode::MinMax);
}
bool is_sound(const nanovdb::FloatGrid& grid) { return nanovdb::tools::isValid(&grid, nanovdb::CheckMode::Full); }
#else
auto to_nano(const openvdb::FloatGrid& grid) {
    return nanovdb::openToNanoVDB<ZeroedBuffer>(grid, nanovdb::StatsMode::MinMax);
}
bool is_sound(const nanovdb::FloatGrid& grid) { return nanovdb::isValid(grid); }
#endif

std::unique_ptr<LevelSet> read_nano(Bytes file) {
    ByteStream stream(reinterpret_cast<const char*>(file.data()), file.size());
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    auto handle = nanovdb::io::readGrid(stream);
    const nanovdb::FloatGrid* grid = handle.grid<float>();
    if (grid == nullptr || !grid->isLevelSet()) throw InputError("its first grid is not a level set of floats");
    if (grid->gridSize() > handle.size() || !is_sound(*grid)) throw InputError("is damaged; copy or write it again");
    auto level_set =
        std::make_unique<TreeLevelSet<decltype(handle), nanovdb::FloatTree>>(std::move(handle), grid->tree());
    place(*level_set, grid->indexBBox(), vector_of(grid->voxelSize()),
          [&](const Vec3& index) { return vector_of(grid->indexToWorld(nanovdb::Vec3d(index.x, index.y, index.z))); });
    return level_set;
}
#endif

}  // namespace

void kiln_read_level_set(Bytes file, bool nano, const Path& path, std::unique_ptr<LevelSet>& out) {
    try {
        out = nano ? read_nano(file) : read_open(file);
    } catch (const InputError& error) {
        throw InputError(path, error.what());
    } catch (const std::ios::failure&) {
        throw InputError(path, "is cut short; copy or write it again");
    } catch (const std::exception& error) {
        constexpr std::size_t kLongestCause = 200;
        throw InputError(path, "is not a readable level set: " + std::string(error.what()).substr(0, kLongestCause));
    }
}

#ifdef KILN_WITHOUT_NANOVDB
void kiln_make_nanovdb(std::string& /*file*/) { throw InputError(kNoNanoVdb); }
#else
void kiln_make_nanovdb(std::string& file) {
    const auto handle = to_nano(*read_grid(bytes_of(file)));
    // The writer seeks past its header before it has written that, which a string allows only within its size.
    constexpr std::size_t kHeaderRoom = 1024;
    file.assign(handle.size() + kHeaderRoom, '\0');
    std::ostringstream stream(std::move(file));
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    nanovdb::io::writeGrid(stream, handle, nanovdb::io::Codec::NONE);
    const std::size_t size = stream.tellp();
    file = std::move(stream).str();
    file.resize(size);
}
#endif

}  // namespace kiln
