#include "pipeline/single_writer.h"

#include <atomic>

#include <tbb/enumerable_thread_specific.h>

#include "core/parallel.h"
#include "pipeline/file_job.h"

namespace kiln {

Tally write_single(Manifest manifest, const SampleSource& source, Transaction& transaction, const Progress& progress) {
    const Layout layout(manifest);
    const BakePlace& place = transaction.place();
    manifest.block_checksums.resize(layout.block_count());
    const auto texture = [&](Layer layer, const std::string& name) {
        return texture_job(layout, layer, transaction.staged(name), manifest.block_checksums);
    };
    const auto fine =
        layout.fine_layer() == Layer::kBand ? level_set_job(layout, transaction) : texture(Layer::kDense, place.volume);
    const auto coarse = manifest.has_coarse ? texture(Layer::kCoarse, place.coarse_name()) : nullptr;
    const std::int64_t coarse_tasks = coarse ? coarse->task_count() : 0;

    std::atomic<std::int64_t> done = 0;
    tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{{layout, source}, {}}; });
    const auto run = [&](FileJob& job, std::int64_t task) {
        job.run(task, workers.local());
        progress(static_cast<double>(++done) / static_cast<double>(fine->task_count() + coarse_tasks));
    };
    parallel_in_order(fine->task_count(), [&](std::int64_t task) { run(*fine, task); });
    workers.clear();
    // Finishing a file is serial, so the other threads bake the coarse field meanwhile.
    parallel_in_order(1 + coarse_tasks, [&](std::int64_t task) {
        task == 0 ? void(manifest.files = {fine->finish()}) : run(*coarse, task - 1);
    });
    if (coarse) manifest.files.push_back(coarse->finish());

    Tally tally{.baked = static_cast<std::size_t>(layout.size())};
    std::unordered_set<std::string> names;
    for (const FileEntry& file : manifest.files) {
        tally.bytes += file.sum.size;
        names.insert(file.name);
    }
    transaction.commit(manifest, names);
    return tally;
}

}  // namespace kiln
