#include <cstdio>

#include <spdlog/spdlog.h>

#include "cli/bounds_option.h"
#include "cli/level_options.h"
#include "cli/named_option.h"
#include "cli/progress_bar.h"
#include "cli/tool.h"
#include "inspect/inspection.h"

namespace kiln {
namespace {

constexpr const char* kExamples = R"(  sdf-inspect level.glb
  sdf-inspect level --verify --against level.glb
  sdf-inspect level --diff level-before -o changes.png
  sdf-inspect level --slice y=1.5 -o slice.png
  sdf-inspect level --slice y --sheet 12 -o sheet.png
  sdf-inspect level --surface surface.obj)";

void add_checks(CLI::App& app, Inspection& asked) {
    app.option_defaults()->group("Checks (exit status 1 on failure)");
    app.add_flag("--verify", asked.verify, "Check every file of a bake against its checksum");
    app.add_option("--against", asked.against, "Compare with the distances to a mesh; repeat for a level of several")
        ->allow_extra_args(false)
        ->type_name("MESH");
    app.add_option("--samples", asked.samples,
                   "Samples for --against, besides those along the surface (default: 100000)")
        ->check(CLI::Range(1, 20'000'000).description(""))
        ->type_name("N");
    app.add_option("--diff", asked.diff, "Compare every sample with another field, or with a mesh baked afresh")
        ->type_name("OTHER");
    app.add_option("--tolerance", asked.tolerance,
                   "The distance by which a sample may differ (default: what a bake promises)")
        ->type_name("D");
}

void add_outputs(CLI::App& app, Inspection& asked) {
    app.option_defaults()->group("Pictures and surfaces");
    auto* slice = app.add_option("--slice", asked.slices, "Draw a plane such as y=1.5, or y for the middle; repeatable")
                      ->allow_extra_args(false)
                      ->type_name("PLANE");
    app.add_option("--sheet", asked.sheet, "Draw this many evenly spaced slices for a plane without a position")
        ->check(CLI::Range(1, kMostSlices).description(""))
        ->needs(slice)
        ->type_name("N");
    app.add_option("-o,--output", asked.picture, "The picture of --slice or --diff")->type_name("FILE.png");
    app.add_option("--size", asked.picture_size, "Pixels along the picture's longer side, without its margins")
        ->check(CLI::Range(16, 8192).description(""))
        ->type_name("N");
    app.add_option("--surface", asked.surface, "Write the zero surface as .obj or .ply")->type_name("FILE");
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    using namespace kiln;
    Tool tool("sdf-inspect", "Describes, checks, compares and slices distance fields, and reports on meshes.",
              kExamples);
    CLI::App& app = tool.app();
    Inspection asked;
    bool json = false;
    app.add_option("INPUT", asked.input, "A bake, a single volume, a scene or a mesh")
        ->required()
        ->type_name("FIELD|MESH");
    app.add_flag("--json", json, "Print the report as JSON");
    add_bounds_option(app, asked.bounds, "Look only at this box of a field");
    add_named_option<Engine>(app, "--engine", asked.engine, "Use the axes and units of unity, unreal or godot");
    app.add_option("--voxel-size", asked.subject.voxel_size,
                   "World size of a voxel, where a scene or a mesh is sampled")
        ->check(positive_number())
        ->type_name("S");
    add_level_options(app, asked.subject.rules.level);
    add_checks(app, asked);
    add_outputs(app, asked);
    return tool.run(argc, argv, [&] {
        asked.subject.volume.memory = tool.memory();
        const Report report = inspect(asked, ProgressBar("reading").callback());
        for (const std::string& warning : report.warnings()) spdlog::warn("{}", warning);
        const std::string output = json ? report.json() : report.text();
        std::fwrite(output.data(), 1, output.size(), stdout);
        return report.passed() ? Status::kDone : Status::kCheckFailed;
    });
}
