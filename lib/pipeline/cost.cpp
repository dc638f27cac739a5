#include "pipeline/cost.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/layout.h"
#include "formats/texture_frame.h"
#include "pipeline/single_writer.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

Cost cost_of(const Manifest& manifest, double area, std::size_t input_memory) {
    const Layout layout(manifest);
    const Grid& grid = manifest.grid;
    const Encoding& encoding = manifest.encoding;
    const auto samples = static_cast<double>(grid.samples.count());
    const double texel = encoding.texel_size() * expansion_of(encoding.format);
    const double overlap = encoding.single ? 1 : std::pow(1 + 1.0 / grid.chunk_size, 3);
    const auto layer_of = [&](double side) {
        return std::min(samples, area / std::pow(grid.voxel_size, 2) * (2 * grid.band + side));
    };

    Cost cost;
    if (is_level_set(encoding.format)) {
        cost.disk = layer_of(0.5) * texel;
    } else if (layout.fine_layer() == Layer::kBand) {
        cost.disk = layer_of(kBrickSide) * texel;
    } else {
        cost.disk = (grid.band > 0 && !encoding.single ? layer_of(grid.chunk_size) : samples) * texel * overlap;
    }
    if (manifest.has_coarse) cost.disk += lattice_of(grid, Layer::kCoarse).count() * sizeof(float) * overlap;
    if (manifest.shard) cost.disk /= manifest.shard->count;

    const double chunk = std::min(std::pow(grid.chunk_size + 1.0, 3), samples);
    const double run = encoding.single && !is_level_set(encoding.format)
                           ? std::min<double>(chunks_in_a_run(layout), chunks_of(grid, Layer::kDense).size().x)
                           : 0;
    constexpr double kThreadBuffers = 8 << 20;
    const double a_thread = kThreadBuffers + chunk * (2 * sizeof(float) + texel * (1 + run));
    cost.memory = input_memory + a_thread * std::min<double>(thread_count(), layout.size()) + 64.0 * layout.size();
    // NanoVDB is converted from a whole tree.
    if (encoding.single && encoding.format == Format::kNvdb) cost.memory += 6 * cost.disk;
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

double disk_room(const BakePlace& place) {
    Path folder = fs::absolute(place.folder / ".");
    while (!fs::exists(folder)) folder = folder.parent_path();
    return static_cast<double>(fs::space(folder).available);
}

/// An earlier bake in a folder counts as free, because its chunks may be reused.
double reusable_bytes(const BakePlace& place) {
    double bytes = 0;
    std::error_code error;
    if (!place.single())
        for (const auto& entry : fs::recursive_directory_iterator(place.folder, error))
            if (entry.is_regular_file() && is_chunk_name(entry.path().filename())) bytes += entry.file_size();
    return bytes;
}

Manifest coarser(Manifest manifest, double voxel_size) {
    Grid& grid = manifest.grid;
    const double scale = grid.voxel_size / voxel_size;
    grid.samples = {Index3(Vec3(grid.samples.begin) * scale - 5.0), Index3(Vec3(grid.samples.end) * scale + 5.0)};
    grid.voxel_size = voxel_size;
    return manifest;
}

}  // namespace

Cost estimate_cost(const Manifest& manifest, const BakeInput& input) {
    return cost_of(manifest, manifest.grid.band > 0 ? input.area_within(manifest.grid.bounds()) : 0, input.memory());
}

void require_room(const Manifest& manifest, const BakeInput& input, const BakePlace& place, std::size_t memory) {
    Cost room{disk_room(place), memory > 0 ? static_cast<double>(memory) : machine_memory()};
    // A single VDB is assembled from a spill file of its own size.
    if (place.single() && is_level_set(manifest.encoding.format)) room.disk /= 2;
    const auto fits = [&](const Cost& cost) { return cost.disk <= room.disk && cost.memory <= room.memory; };
    const Cost cost = estimate_cost(manifest, input);
    if (fits(cost)) return;
    room.disk += reusable_bytes(place);
    if (fits(cost)) return;

    const double area = input.area_within(manifest.grid.bounds());
    std::string ways;
    Manifest banded = manifest;
    banded.grid.band = 3;
    banded.has_coarse = true;
    if (manifest.grid.band != 3 && fits(cost_of(banded, area, input.memory()))) ways = "--band 3, ";
    const double largest = max_component(manifest.grid.bounds().size()) / 8;
    for (int step = 1; !input.earlier && manifest.grid.voxel_size * std::pow(1.2, step) < largest; ++step) {
        const double voxel = std::stod(fmt::format("{:.2g}", manifest.grid.voxel_size * std::pow(1.2, step)));
        if (!fits(cost_of(coarser(manifest, voxel), area, input.memory()))) continue;
        ways += fmt::format("--voxel-size {:g}, ", voxel);
        break;
    }
    if (cost.disk > room.disk)
        throw InputError(
            place.path(),
            fmt::format("the bake needs about {} of disk, and there is room for {}; use {}or smaller --bounds",
                        size_text(cost.disk), size_text(room.disk), ways));
    throw InputError(
        fmt::format("the bake needs about {} of memory, and has {}; use {}fewer --threads, a smaller --chunk-size or "
                    "fewer triangles",
                    size_text(cost.memory), size_text(room.memory), ways));
}

std::string size_text(double bytes) {
    const std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace kiln
