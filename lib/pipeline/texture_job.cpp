#include <atomic>
#include <mutex>
#include <optional>

#include "core/parallel.h"
#include "formats/bytes.h"
#include "formats/sample_boxes.h"
#include "pipeline/file_job.h"

namespace kiln {
namespace {

int texel_width(const Encoding& encoding) { return encoding.texel_size() * expansion_of(encoding.format); }

/// A task is a run of chunks along x, because their rows are too short to write one by one.
class TextureJob : public FileJob {
public:
    TextureJob(const Layout& layout, Layer layer, const Path& path, std::span<std::uint32_t> block_checksums)
        : layout_(layout),
          layer_(layer),
          name_(path.filename()),
          checksums_(block_checksums),
          whole_(lattice_of(layout.grid(), layer)),
          chunks_(chunks_of(layout.grid(), layer)),
          runs_{Index3(0), chunks_.size()},
          width_(texel_width(layout.encoding(layer))),
          file_(path),
          runs_done_(chunks_.size().z) {
        runs_.end.x = (runs_.end.x - 1) / chunks_in_a_run(layout) + 1;
        const TextureFrame frame = texture_frame(layout.encoding(layer), whole_, layout.grid().voxel_size, name_);
        header_size_ = frame.header.size();
        file_.write_at(0, bytes_of(frame.header));
        // A stand-in for the last texel's last byte gives the file its size, so that it can be mapped already.
        file_.write_at(header_size_ + whole_.count() * width_ - 1, bytes_of(' ' + frame.trailer));
        summer_.emplace(MappedFile(path));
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
        const std::int64_t at_once = box.size().x * (box.size().x == whole_.size().x ? box.size().y : 1);
        for (std::int64_t offset = 0; offset < box.count(); offset += at_once)
            file_.write_at(offset_of(box.at(offset)), texels.subspan(offset * width_, at_once * width_));
        ++runs_done_[runs_.at(task).z];
        sum_finished_slabs();
    }

    FileEntry finish() override {
        file_.close();
        return {name_, summer_->finish(), {}};
    }

private:
    std::uint64_t offset_of(const Index3& sample) const { return header_size_ + whole_.offset(sample) * width_; }

    /// The checksum is serial, so one thread at a time follows the others through the file.
    void sum_finished_slabs() {
        const std::unique_lock lock(summing_, std::try_to_lock);
        while (lock && slabs_summed_ + 1 < runs_.end.z && runs_done_[slabs_summed_] == runs_.end.x * runs_.end.y)
            summer_->advance(offset_of(layout_.box({layer_, chunks_.begin + Index3(0, 0, ++slabs_summed_)}).begin));
    }

    const Layout& layout_;
    Layer layer_;
    std::string name_;
    std::span<std::uint32_t> checksums_;
    IndexBox whole_;
    IndexBox chunks_;
    IndexBox runs_;
    int width_;
    std::size_t header_size_ = 0;
    OutputFile file_;

    std::vector<std::atomic<std::int64_t>> runs_done_;  ///< In each slab of chunks with one z.
    std::mutex summing_;
    std::int64_t slabs_summed_ = 0;
    std::optional<FileSummer> summer_;
};

}  // namespace

std::int64_t chunks_in_a_run(const Layout& layout) {
    constexpr std::int64_t kBytesOfARun = 20 << 20;
    constexpr std::int64_t kBytesOfAllRuns = 256 << 20;
    const std::int64_t bytes = std::min<std::int64_t>(kBytesOfARun, kBytesOfAllRuns / thread_count());
    const std::int64_t side = layout.grid().chunk_size + 1;
    return std::max<std::int64_t>(1, bytes / (side * side * side * std::max(4, texel_width(layout.encoding()))));
}

std::unique_ptr<FileJob> texture_job(const Layout& layout, Layer layer, const Path& path,
                                     std::span<std::uint32_t> block_checksums) {
    return std::make_unique<TextureJob>(layout, layer, path, block_checksums);
}

}  // namespace kiln
