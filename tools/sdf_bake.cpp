#include <charconv>
#include <cstdio>

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "cli/bounds_option.h"
#include "cli/level_options.h"
#include "cli/named_option.h"
#include "cli/progress_bar.h"
#include "cli/tool.h"
#include "formats/layout.h"
#include "pipeline/summary.h"

namespace kiln {
namespace {

constexpr const char* kExamples = R"(  sdf-bake level.glb -o level --voxel-size 0.1 --band 3
  sdf-bake statue.obj -o statue.vdb --resolution 512
  sdf-bake level.glb -o level --collision-only --dry-run
  sdf-bake prop.fbx -o prop.vf --resolution 64 --engine unity)";

Shard shard_from(const std::string& text) {
    Shard shard{-1, 0};
    const char* end = text.data() + text.size();
    const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
    const bool whole = *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
    if (!whole || shard.index < 0 || shard.index >= shard.count)
        throw UsageError("--shard needs I/N with I from 0 to N - 1, such as 0/8, not " + text);
    return shard;
}

void add_grid_options(CLI::App& app, BakeOptions& options) {
    app.option_defaults()->group("Grid");
    const auto whole_number = [&](const char* name, std::optional<int>& value, int least, int most, const char* help) {
        return app.add_option(name, value, help)->check(CLI::Range(least, most).description(""))->type_name("N");
    };
    auto* size = app.add_option("--voxel-size", options.voxel_size,
                                "World size of a voxel (default: a power of two that gives 128 or more)")
                     ->check(positive_number())
                     ->type_name("S");
    whole_number("--resolution", options.resolution, 1, kMaxDimension, "Voxels along the geometry's longest side")
        ->excludes(size);
    whole_number("--padding", options.padding, 0, kMaxDimension, "Voxels around the geometry (default: 4)");
    add_bounds_option(app, options.bounds, "Bake this box; geometry outside it still counts");
    whole_number("--chunk-size", options.chunk_size, 1, kMaxDimension,
                 "Voxels along a chunk's side, a multiple of 8 (default: 64)");
    whole_number("--band", options.band, 0, kMaxBand,
                 "Fine samples only this many voxels from a surface (default: dense; 3 for VDB)");
    add_named_option<SignMode>(app, "--sign", options.sign,
                               "auto (default: the rules for levels), winding or unsigned");
}

void add_storage_options(CLI::App& app, BakeOptions& options) {
    app.option_defaults()->group("Storage");
    add_named_option<Format>(app, "--format", options.format,
                             "Of chunks: raw (default), vdb, npy, nrrd, dds, ktx2, vf, asset or nvdb");
    add_named_option<Precision>(app, "--precision", options.precision, "f32 (default), f16, u16 or u8");
    add_named_option<Compression>(app, "--compress", options.compression, "For raw chunks: none (default) or zstd");
    add_named_option<Engine>(app, "--engine", options.engine, "Store in the axes and units of unity, unreal or godot");
    add_named_option<ValueScale>(app, "--value-scale", options.value_scale,
                                 "Store distances in world units, or over the box's longest side or diagonal");
    app.add_flag("--gradient", options.gradient, "Store four channels: the normal, then the distance");
}

void add_scene_options(CLI::App& app, BakeOptions& options) {
    app.option_defaults()->group("Scenes");
    app.add_option("--time", options.time, "The moment to bake (default: 0)")
        ->check([](const std::string& text) {
            return std::isfinite(std::strtod(text.c_str(), nullptr)) ? "" : "needs a number";
        })
        ->type_name("SECONDS");
    app.add_option("--spread", options.spread, "For a 2D PNG: texels from the edge to white or black (default: 8)")
        ->check(positive_number())
        ->type_name("N");
}

void add_job_options(CLI::App& app, BakeOptions& options) {
    app.option_defaults()->group("Job");
    add_named_option<Device>(app, "--device", options.device, "auto (default), cpu or cuda; the bytes are the same");
    auto* shard =
        app.add_option_function<std::string>(
               "--shard", [&](const auto& text) { options.shard = shard_from(text); }, "Bake part I (from 0) of N")
            ->type_name("I/N");
    app.add_flag("--merge", options.merge, "Join the shard folders given as INPUT")->excludes(shard);
    app.add_flag("--dry-run", options.dry_run, "Say what the bake would cost, and write nothing");
    app.add_flag("--force", options.force, "Bake every chunk, even those that could be reused");
    app.add_flag("--strict", options.strict, "Fail, and write nothing, if there is a warning");
}

Status run_bake(const BakeOptions& options, bool json) {
    spdlog::stopwatch stage;
    const BakeSummary summary = [&] {
        ProgressBar bar("baking");
        return bake(options, {bar.callback(), [&](const char* name) {
                                  spdlog::debug("{}: {:.3f} s", name, stage.elapsed().count());
                                  stage.reset();
                              }});
    }();
    for (const std::string& warning : summary.warnings) spdlog::warn("{}", warning);
    if (json) std::fputs(summary_json(summary).c_str(), stdout);
    if (summary.refused_as_strict) throw Error(Status::kCheckFailed, "nothing was baked: --strict allows no warning");
    if (!json && (summary.dry_run || spdlog::should_log(spdlog::level::info)))
        std::fputs(summary_text(summary).c_str(), stdout);
    return Status::kDone;
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    using namespace kiln;
    Tool tool("sdf-bake", "Bakes meshes, levels and scenes into signed distance fields.", kExamples);
    CLI::App& app = tool.app();
    BakeOptions options;
    bool json = false;
    app.add_option("INPUT", options.inputs, "Meshes that form one level, a scene, an earlier bake or a PNG mask")
        ->required()
        ->type_name("FILE");
    app.add_option("-o,--output", options.output, "A folder of chunks, or one volume such as x.vdb or x.npy")
        ->required()
        ->type_name("OUT");
    app.add_flag("--json", json, "Print the summary as JSON");
    add_level_options(app, options.level);
    add_grid_options(app, options);
    add_storage_options(app, options);
    add_scene_options(app, options);
    add_job_options(app, options);
    return tool.run(argc, argv, [&] {
        options.memory = tool.memory();
        return run_bake(options, json);
    });
}
