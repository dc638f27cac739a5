#include "pipeline/bake_job.h"

#include <utility>

#include <fmt/core.h>
#include <tbb/global_control.h>

#include "core/error.h"
#include "formats/engine_source.h"
#include "pipeline/folder_writer.h"
#include "pipeline/plan.h"
#include "pipeline/scene_input.h"
#include "pipeline/shards.h"
#include "pipeline/single_writer.h"
#include "pipeline/split_coarse.h"
#include "pipeline/texture_bake.h"

namespace kiln {
namespace {

void require_other_than_inputs(const BakeOptions& options, const BakePlace& place) {
    std::error_code ignored;
    for (const Path& input : options.inputs)
        if (std::filesystem::equivalent(BakePlace(input).path(), place.path(), ignored))
            throw InputError(input, "is both an input and the output; choose another -o");
}

/// Notes what only preparing a level brings to light. Returns whether `strict` then stops the bake.
bool refuses_findings(const Findings& found, bool strict, BakeSummary& summary) {
    if (const auto uncut = found.find("uncut_faces"); uncut != found.end())
        summary.warnings.push_back(fmt::format(
            "{} faces lie in too dense a tangle to cut, so depths inside solids there may be too small; simplify "
            "them, or leave them out with --exclude",
            uncut->second));
    return summary.refused_as_strict = strict && !summary.warnings.empty();
}

}  // namespace

BakeSummary bake(const BakeOptions& options, const BakeObserver& observer) {
    std::optional<InputScene> scene = read_input_scene(options);
    if (scene && scene->scene->dimensions() == 2) return bake_texture(*scene->scene, options, observer.progress);

    const BakePlace place(options.output);
    const Encoding encoding = plan_encoding(options, place);
    require_other_than_inputs(options, place);
    check_replaceable(place);
    BakeSummary summary;
    summary.output = place.path();
    summary.dry_run = options.dry_run;
    if (options.merge) {
        const ShardSet shards(options.inputs);
        summary.manifest = shards.manifest();
        summary.estimate.disk = shards.bytes();
        require_disk(summary.manifest, summary.estimate.disk, place);
        if (options.dry_run) return summary;
        Transaction transaction(place);
        summary.tally = shards.merge(transaction, options.force, observer.progress);
        return summary;
    }

    const std::unique_ptr<BakeInput> input =
        scene ? make_scene_input(std::move(*scene), options) : open_bake_input(options);
    observer.stage_ended("read");
    summary.triangles = input->triangles;
    summary.warnings = input->warnings;
    const Manifest& manifest = summary.manifest =
        plan_bake(input->settled(options), encoding, *input, summary.warnings);
    summary.estimate = fit_cost(manifest, *input, place, options.memory);
    summary.refused_as_strict = options.strict && !summary.warnings.empty();
    if (options.dry_run || summary.refused_as_strict) return summary;

    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, summary.estimate.threads);
    Transaction transaction(place);
    if (const auto tally = options.force ? std::nullopt : finished_already(manifest, transaction)) {
        transaction.keep_earlier();
        summary.manifest = CommittedBake(place).manifest();
        summary.tally = *tally;
        refuses_findings(summary.manifest.findings, options.strict, summary);
        observer.stage_ended("check the earlier bake");
        return summary;
    }

    const BakeInput::Prepared prepared = input->prepare(manifest.grid, options.device);
    summary.manifest.findings = prepared.findings;
    summary.device = prepared.device;
    observer.stage_ended("prepare");
    if (refuses_findings(prepared.findings, options.strict, summary)) return summary;

    const Layout layout(manifest);
    const EngineSource turned(*prepared.source, layout.axes(), manifest.grid, layout.grid());
    const SplitCoarse source(layout.axes().is_world() ? std::as_const(*prepared.source) : turned);
    summary.tally = place.single() ? write_single(manifest, source, transaction, observer.progress)
                                   : write_folder(manifest, source, transaction, options.force, observer.progress);
    observer.stage_ended("bake and write");
    return summary;
}

}  // namespace kiln
