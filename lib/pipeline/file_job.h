#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formats/chunk_encoder.h"
#include "formats/transaction.h"

namespace kiln {

/// What a thread keeps between tasks.
struct Worker {
    ChunkEncoder encoder;
    std::vector<std::byte> run;
};

/// One large file, made by tasks that may run at the same time.
class FileJob {
public:
    virtual ~FileJob() = default;
    virtual std::int64_t task_count() const = 0;
    virtual void run(std::int64_t task, Worker& worker) = 0;
    /// Called once, after every task.
    virtual FileEntry finish() = 0;
};

/// A dense array of a layer's samples. Sets the checksums of that layer's blocks.
std::unique_ptr<FileJob> texture_job(const Layout& layout, Layer layer, const Path& path,
                                     std::span<std::uint32_t> block_checksums);

/// How many chunks along x a thread gathers before it writes them to a single texture.
std::int64_t chunks_in_a_run(const Layout& layout);

/// The VDB or NanoVDB file of a single volume.
std::unique_ptr<FileJob> level_set_job(const Layout& layout, const Transaction& transaction);

}  // namespace kiln
