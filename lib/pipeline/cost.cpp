#include "pipeline/cost.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/chunk_index.h"
#include "formats/texture_frame.h"
#include "pipeline/file_job.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

/// What a file takes beyond its samples: half a disk block, and a level set's upper nodes.
double file_overhead(Format format) {
    return 2048 + (format == Format::kVdb ? 14e3 : format == Format::kNvdb ? 305e3 : 0);
}

double disk_of(const Manifest& manifest, double area) {
    const Layout layout(manifest);
    const Grid& grid = manifest.grid;
    const Encoding& encoding = manifest.encoding;
    const auto samples = static_cast<double>(grid.samples.count());
    // The samples in cubes of `side` that the band touches. A slanted surface meets half as many again as a flat one.
    const auto near_surface = [&](double side) {
        return grid.band == 0 ? samples
                              : std::min(samples, area / std::pow(grid.voxel_size, 2) * (2 * grid.band + 1.4 * side));
    };
    const double texel = encoding.texel_size() * expansion_of(encoding.format);
    const double overlap = encoding.single ? 1 : std::pow(1 + 1.0 / grid.chunk_size, 3);
    constexpr double kMaskBytes = 3.0 / 8;

    double bytes = near_surface(kBrickSide) * texel;
    if (encoding.format == Format::kVdb) bytes = near_surface(0) * texel + near_surface(kBrickSide) * kMaskBytes;
    if (layout.fine_layer() == Layer::kDense)
        bytes = (encoding.single ? samples : near_surface(grid.chunk_size)) * texel * overlap;
    if (manifest.has_coarse) bytes += lattice_of(grid, Layer::kCoarse).count() * sizeof(float) * overlap;
    const double files = encoding.single ? 1 : near_surface(grid.chunk_size) / std::pow(grid.chunk_size, 3);
    bytes += files * file_overhead(encoding.format);
    return bytes / manifest.shard.value_or(Shard()).count + static_cast<double>(sizeof(ChunkRecord) * layout.size());
}

Cost cost_of(const Manifest& manifest, double area, std::size_t input_memory, std::size_t threads) {
    const Layout layout(manifest);
    const Grid& grid = manifest.grid;
    const Encoding& encoding = manifest.encoding;
    const double texel = encoding.texel_size() * expansion_of(encoding.format);
    const double chunk = std::min<double>(std::pow(grid.chunk_size + 1.0, 3), grid.samples.count());
    const double run = encoding.single && !is_level_set(encoding.format)
                           ? std::min<double>(chunks_in_a_run(layout), chunks_of(grid, Layer::kDense).size().x)
                           : 0;
    constexpr double kThreadBuffers = 8 << 20;
    constexpr double kBytesForAChunk = 128;
    const double a_thread = kThreadBuffers + chunk * (2 * sizeof(float) + texel * (1 + run));
    Cost cost{disk_of(manifest, area), 0, threads};
    cost.memory = input_memory + a_thread * std::min<double>(threads, layout.size()) + kBytesForAChunk * layout.size();
    // NanoVDB is converted from a whole tree.
    if (encoding.single && encoding.format == Format::kNvdb) cost.memory += 4 * cost.disk;
    return cost;
}

double machine_memory() {
    double bytes = static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * ::getpagesize();
    if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
            bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    return bytes;
}

/// The chunks at `place` that this job may reuse: the staged ones, and those of an earlier bake on the same lattice.
double reusable_bytes(const Manifest& job, const BakePlace& place) {
    Path folder = place.folder;
    try {
        const Manifest earlier = place.has_manifest() ? CommittedBake(place).manifest() : job;
        if (earlier.grid.voxel_size != job.grid.voxel_size || earlier.grid.band != job.grid.band ||
            earlier.encoding != job.encoding)
            folder = place.staging();
    } catch (const InputError&) {
        folder = place.staging();
    }
    double bytes = 0;
    std::error_code error;
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, error))
        if (is_chunk_name(entry.path().filename()) && entry.is_regular_file()) bytes += entry.file_size();
    return bytes;
}

/// The largest bake that fits the disk at `place`. Earlier chunks are counted only where `needed` makes them matter.
double disk_room(const Manifest& job, double needed, const BakePlace& place) {
    Path folder = fs::absolute(place.folder / ".");
    while (!fs::exists(folder)) folder = folder.parent_path();
    const auto room = static_cast<double>(fs::space(folder).available);
    // A single VDB is assembled from spill files of its own size.
    if (place.single()) return is_level_set(job.encoding.format) ? room / 2 : room;
    return needed <= room ? room : room + reusable_bytes(job, place);
}

[[noreturn]] void refuse_disk(const BakePlace& place, double needed, double room, const std::string& way) {
    throw InputError(place.path(), fmt::format("the bake needs about {} of disk, and there is room for {}; {}",
                                               size_text(needed), size_text(room), way));
}

Manifest coarser(Manifest manifest, double voxel_size) {
    Grid& grid = manifest.grid;
    const double scale = grid.voxel_size / voxel_size;
    grid.samples = {Index3(Vec3(grid.samples.begin) * scale - 5.0), Index3(Vec3(grid.samples.end) * scale + 5.0)};
    grid.voxel_size = voxel_size;
    return manifest;
}

/// The options that would make the job fit `room`, each followed by a comma.
std::string ways_to_fit(const Manifest& manifest, const BakeInput& input, const Cost& room) {
    // The estimate may be low, and a suggestion must not fail.
    constexpr double kMargin = 1.4;
    const double area = input.area_within(manifest.grid.bounds());
    const auto fits = [&](const Manifest& other) {
        const Cost cost = cost_of(other, area, input.memory(), 1);
        return kMargin * cost.disk <= room.disk && cost.memory <= room.memory;
    };
    std::string ways;
    Manifest banded = manifest;
    banded.grid.band = 3;
    banded.has_coarse = true;
    if (fits(banded)) ways = "--band 3, ";
    const double largest = max_component(manifest.grid.bounds().size()) / 8;
    for (int step = 1; !input.earlier && manifest.grid.voxel_size * std::pow(1.1, step) < largest; ++step) {
        const double voxel = std::stod(fmt::format("{:.2g}", manifest.grid.voxel_size * std::pow(1.1, step)));
        if (fits(coarser(manifest, voxel))) return ways + fmt::format("--voxel-size {:g}, ", voxel);
    }
    return ways;
}

}  // namespace

Cost fit_cost(const Manifest& manifest, const BakeInput& input, const BakePlace& place, std::size_t memory) {
    const double area = manifest.grid.band > 0 ? input.area_within(manifest.grid.bounds()) : 0;
    Cost cost = cost_of(manifest, area, input.memory(), thread_count());
    const double memory_room = memory > 0 ? static_cast<double>(memory) : machine_memory();
    while (cost.memory > memory_room && cost.threads > 1)
        cost = cost_of(manifest, area, input.memory(), cost.threads - 1);
    const double room = disk_room(manifest, cost.disk, place);
    if (cost.disk <= room && cost.memory <= memory_room) return cost;

    const std::string ways = ways_to_fit(manifest, input, {disk_room(manifest, 0, place), memory_room});
    if (cost.disk > room) refuse_disk(place, cost.disk, room, "use " + ways + "smaller --bounds or another disk");
    throw InputError(fmt::format(
        "the bake needs about {} of memory, and has {}; use {}a smaller --chunk-size, fewer triangles or more --memory",
        size_text(cost.memory), size_text(memory_room), ways));
}

void require_disk(const Manifest& manifest, double bytes, const BakePlace& place) {
    if (const double room = disk_room(manifest, bytes, place); bytes > room)
        refuse_disk(place, bytes, room, "free some, or choose another -o");
}

std::string size_text(double bytes) {
    const std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace kiln
