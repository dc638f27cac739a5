#include "pipeline/single_writer.h"

#include <atomic>

#include <tbb/enumerable_thread_specific.h>

#include "core/parallel.h"
#include "formats/bytes.h"
#include "formats/chunk_encoder.h"
#include "formats/level_set.h"
#include "formats/sample_boxes.h"

namespace kiln {
namespace {

struct Worker {
    ChunkEncoder encoder;
    std::vector<std::byte> run;
};

/// One file, made by tasks that may run in any order.
class FileJob {
public:
    virtual ~FileJob() = default;
    virtual std::int64_t task_count() const = 0;
    virtual void run(std::int64_t task, Worker& worker) = 0;
    virtual FileEntry finish() = 0;
};

/// A dense array. A task is a run of chunks along x, because their rows are too short to write one by one.
class TextureJob : public FileJob {
public:
    TextureJob(const Layout& layout, Layer layer, const Path& path, std::span<std::uint32_t> block_checksums)
        : layout_(layout),
          layer_(layer),
          path_(path),
          checksums_(block_checksums),
          whole_(lattice_of(layout.grid(), layer)),
          chunks_(chunks_of(layout.grid(), layer)),
          width_(layout.encoding(layer).texel_size() * expansion_of(layout.encoding(layer).format)),
          frame_(texture_frame(layout.encoding(layer), whole_, layout.grid().voxel_size, path.filename())),
          file_(path) {
        runs_.end = chunks_.size();
        runs_.end.x = (runs_.end.x - 1) / chunks_in_a_run(layout) + 1;
        file_.write_at(0, bytes_of(frame_.header));
    }

    std::int64_t task_count() const override { return runs_.count(); }

    void run(std::int64_t task, Worker& worker) override {
        const Index3 length(chunks_in_a_run(layout_), 1, 1);
        const Index3 first = chunks_.begin + runs_.at(task) * length;
        const IndexBox chunks = IndexBox{first, first + length}.clipped(chunks_);
        const IndexBox box{layout_.box({layer_, first}).begin, layout_.box({layer_, chunks.end - std::int64_t{1}}).end};
        const std::span<std::byte> texels = room_in(worker.run, box.count() * width_);
        for_each_index(chunks, [&](const Index3& at) {
            const ChunkKey key{layer_, at};
            const Bytes chunk = worker.encoder.texels(key);
            checksums_[layout_.number(key)] = block_checksum(layout_, chunk);
            copy_shared(layout_.box(key), chunk.data(), box, texels.data(), width_);
        });
        const std::int64_t rows_at_once = box.size().x == whole_.size().x ? box.size().y : 1;
        for (std::int64_t offset = 0; offset < box.count(); offset += rows_at_once * box.size().x)
            file_.write_at(frame_.header.size() + whole_.offset(box.at(offset)) * width_,
                           texels.subspan(offset * width_, rows_at_once * box.size().x * width_));
    }

    FileEntry finish() override {
        file_.write_at(frame_.header.size() + whole_.count() * width_, bytes_of(frame_.trailer));
        file_.close();
        return {path_.filename(), FileSummer(MappedFile(path_)).finish(), {}};
    }

private:
    const Layout& layout_;
    Layer layer_;
    Path path_;
    std::span<std::uint32_t> checksums_;
    IndexBox whole_;
    IndexBox chunks_;
    IndexBox runs_;
    int width_;
    TextureFrame frame_;
    OutputFile file_;
};

/// A level set. Its topology comes before its values, so the encoded nodes wait in a spill file.
class LevelSetJob : public FileJob {
public:
    LevelSetJob(const Layout& layout, Path path, const Path& spill)
        : layout_(layout),
          path_(std::move(path)),
          spill_path_(spill),
          spill_(spill),
          box_(layout.grid().samples.blocks(kBrickSide * kVdbNodeBricks)),
          nodes_(box_.count()) {}

    std::int64_t task_count() const override { return box_.count(); }

    void run(std::int64_t task, Worker& worker) override {
        auto [node, bytes] = worker.encoder.vdb_node(box_.at(task));
        node.offset = spilled_.fetch_add(bytes.size());
        spill_.write_at(node.offset, bytes);
        nodes_[task] = node;
    }

    FileEntry finish() override {
        spill_.close();
        const MappedFile spill(spill_path_);
        Bytes lent;
        const auto fetch = [&](std::uint64_t offset, std::size_t size) {
            if (!lent.empty()) release_pages(lent);
            return lent = spill.bytes().subspan(offset, size);
        };
        OutputFile file(path_);
        Checksum checksum;
        std::uint64_t size = 0;
        const auto write = [&](Bytes bytes) { file.append(bytes), checksum.add(bytes), size += bytes.size(); };
        if (layout_.encoding().format == Format::kVdb) {
            write_vdb(layout_, std::move(nodes_), fetch, write);
        } else {
            std::string vdb;
            std::string converted;
            write_vdb(layout_, std::move(nodes_), fetch, [&](Bytes bytes) { put_bytes(vdb, bytes); });
            make_nanovdb(bytes_of(vdb), converted);
            write(bytes_of(converted));
        }
        file.close();
        return {path_.filename(), {size, checksum.value()}, {}};
    }

private:
    const Layout& layout_;
    Path path_;
    Path spill_path_;
    OutputFile spill_;
    std::atomic<std::uint64_t> spilled_ = 0;
    IndexBox box_;
    std::vector<VdbNode> nodes_;
};

}  // namespace

std::int64_t chunks_in_a_run(const Layout& layout) {
    constexpr std::int64_t kRunBytes = 24 << 20;
    const std::int64_t side = layout.grid().chunk_size + 1;
    const Encoding& encoding = layout.encoding();
    return std::max<std::int64_t>(
        1, kRunBytes / (side * side * side * std::max(4, encoding.texel_size() * expansion_of(encoding.format))));
}

Tally write_single(Manifest manifest, const SampleSource& source, Transaction& transaction, const Progress& progress) {
    const Layout layout(manifest);
    const BakePlace& place = transaction.place();
    manifest.block_checksums.resize(layout.block_count());
    std::vector<std::unique_ptr<FileJob>> jobs;
    if (layout.fine_layer() == Layer::kBand) {
        jobs.push_back(
            std::make_unique<LevelSetJob>(layout, transaction.staged(place.volume), transaction.scratch("nodes")));
    } else {
        jobs.push_back(std::make_unique<TextureJob>(layout, Layer::kDense, transaction.staged(place.volume),
                                                    manifest.block_checksums));
    }
    if (manifest.has_coarse)
        jobs.push_back(std::make_unique<TextureJob>(layout, Layer::kCoarse, transaction.staged(place.coarse_name()),
                                                    manifest.block_checksums));

    // The coarse field's tasks are few and long, so they start first.
    const std::int64_t coarse_tasks = manifest.has_coarse ? jobs[1]->task_count() : 0;
    const std::int64_t tasks = coarse_tasks + jobs[0]->task_count();
    std::atomic<std::int64_t> done = 0;
    tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{{layout, source}, {}}; });
    parallel_in_order(tasks, [&](std::int64_t task) {
        task < coarse_tasks ? jobs[1]->run(task, workers.local()) : jobs[0]->run(task - coarse_tasks, workers.local());
        progress(static_cast<double>(++done) / static_cast<double>(tasks));
    });

    Tally tally{.baked = static_cast<std::size_t>(layout.size())};
    for (const auto& job : jobs) tally.bytes += manifest.files.emplace_back(job->finish()).sum.size;
    const bool had_coarse = !manifest.has_coarse && place.has_manifest();
    transaction.commit(manifest, had_coarse ? std::vector{place.coarse_name()} : std::vector<std::string>());
    return tally;
}

}  // namespace kiln
