#include "inspect/verify.h"

#include <atomic>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/bake_files.h"
#include "formats/layout.h"
#include "formats/volume_reader.h"

namespace kiln {

Verification verify_volume(const Path& path, const Progress& progress) {
    Verification result{1, !is_foreign_level_set(BakePlace(path)), {}};
    try {
        if (result.has_checksums) {
            const CommittedBake bake((BakePlace(path)));
            const std::vector<FileEntry> files = list_files(bake);
            result.files = std::ssize(files);
            std::atomic<std::size_t> done = 0;
            result.problems = parallel_collect<std::string>(files.size(), 1, [&](std::size_t i, auto& problems) {
                try {
                    verify_file(bake, files[i]);
                } catch (const InputError& error) {
                    problems.emplace_back(error.what());
                }
                if (progress) progress(static_cast<double>(++done) / files.size());
            });
            if (!result.problems.empty() || bake.manifest().shard) return result;
        }
        // Whole files may still disagree with an edited manifest; any chunk shows that.
        const auto volume = open_volume(path);
        const Grid& grid = volume->info().grid;
        volume->load(chunks_of(grid, grid.band > 0 ? Layer::kBand : Layer::kDense).begin);
    } catch (const InputError& error) {
        result.problems.emplace_back(error.what());
    }
    return result;
}

}  // namespace kiln
