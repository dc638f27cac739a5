#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "core/parallel.h"
#include "formats/bytes.h"
#include "formats/level_set.h"
#include "pipeline/file_job.h"

namespace kiln {
namespace {

/// Bytes that wait on disk. They are spread over several files, because a file takes one write at a time.
class Spill {
public:
    explicit Spill(const Transaction& transaction) {
        constexpr std::size_t kMostFiles = 16;
        while (files_.size() < std::min(thread_count(), kMostFiles))
            files_.emplace_back(transaction.scratch("spill" + std::to_string(files_.size())));
    }

    /// Returns where the bytes are, as `fetch` takes it. Safe from many threads.
    std::uint64_t add(Bytes bytes) {
        const std::uint64_t number = added_++ % files_.size();
        const std::uint64_t offset = files_[number].size.fetch_add(bytes.size());
        files_[number].output.write_at(offset, bytes);
        return number << kOffsetBits | offset;
    }

    /// After the last `add`. The files vanish with this object.
    void close() {
        for (File& file : files_) {
            file.output.close();
            mapped_.emplace_back(file.path);
            remove_file(file.path);
        }
    }

    /// The bytes that the last call gave leave the resident memory.
    Bytes fetch(std::uint64_t where, std::size_t size) {
        if (!lender_.empty()) release_pages(lender_);
        lender_ = mapped_[where >> kOffsetBits].bytes();
        return lender_.subspan(where & ((std::uint64_t{1} << kOffsetBits) - 1), size);
    }

private:
    static constexpr int kOffsetBits = 56;

    struct File {
        explicit File(const Path& where) : path(where), output(where) {}
        Path path;
        OutputFile output;
        std::atomic<std::uint64_t> size = 0;
    };

    std::deque<File> files_;
    std::atomic<std::uint64_t> added_ = 0;
    std::vector<MappedFile> mapped_;
    Bytes lender_;
};

/// A task is a lower node. The file has all topology before all values, and in another order than suits the baker, so
/// the encoded nodes wait on disk.
class LevelSetJob : public FileJob {
public:
    LevelSetJob(const Layout& layout, const Transaction& transaction)
        : layout_(layout),
          path_(transaction.staged(transaction.place().volume)),
          spill_(std::make_unique<Spill>(transaction)),
          box_(layout.grid().samples.blocks(kBrickSide * kVdbNodeBricks)) {}

    std::int64_t task_count() const override { return box_.count(); }

    void run(std::int64_t task, Worker& worker) override {
        auto [node, bytes] = worker.encoder.vdb_node(box_.at(task));
        if (bytes.empty() && !node.inside) return;
        node.offset = spill_->add(bytes);
        const std::lock_guard lock(mutex_);
        nodes_.push_back(node);
    }

    FileEntry finish() override {
        const std::unique_ptr<Spill> spill = std::move(spill_);
        spill->close();
        const auto fetch = [&](std::uint64_t where, std::size_t size) { return spill->fetch(where, size); };
        OutputFile file(path_);
        Checksum checksum;
        std::uint64_t size = 0;
        const auto write = [&](Bytes bytes) {
            checksum.add(bytes);
            file.append(bytes);
            size += bytes.size();
        };
        if (layout_.encoding().format == Format::kVdb) {
            write_vdb(layout_, std::move(nodes_), fetch, write);
        } else {
            std::string bytes;
            write_vdb(layout_, std::move(nodes_), fetch, [&](Bytes piece) { put_bytes(bytes, piece); });
            write(bytes_of(make_nanovdb(std::move(bytes))));
        }
        file.close();
        return {path_.filename(), {size, checksum.value()}, {}};
    }

private:
    const Layout& layout_;
    Path path_;
    std::unique_ptr<Spill> spill_;
    IndexBox box_;
    std::mutex mutex_;
    std::vector<VdbNode> nodes_;
};

}  // namespace

std::unique_ptr<FileJob> level_set_job(const Layout& layout, const Transaction& transaction) {
    return std::make_unique<LevelSetJob>(layout, transaction);
}

}  // namespace kiln
