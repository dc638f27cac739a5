#include <sys/mman.h>

#include <cstring>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/npy_header.h"
#include "query/text_layout.h"

namespace kiln {
namespace {

/// Copies `count` numbers that lie `stride` numbers apart to every `width`th place of `out`.
template <class Number>
void read_column(const std::byte* from, std::size_t stride, std::size_t count, double* out, std::size_t width) {
    for (std::size_t i = 0; i < count; ++i) {
        Number number;
        std::memcpy(&number, from + i * stride * sizeof number, sizeof number);
        out[i * width] = static_cast<double>(number);
    }
}

class NpyRecords final : public RecordSource {
public:
    NpyRecords(const Path& path, RecordKind kind) : path_(path), kind_(kind), file_(path) {
        try {
            header_ = read_npy_header(file_.text());
            const std::string& type = header_.type;
            read_ = type == "<f4"   ? read_column<float>
                    : type == "<f8" ? read_column<double>
                    : type == "<i4" ? read_column<std::int32_t>
                    : type == "<i8" ? read_column<std::int64_t>
                                    : throw InputError("holds " + type + " values; save it as float32 or float64");
            number_bytes_ = type.back() - '0';
            if (header_.shape.size() == 1) header_.shape.insert(header_.shape.begin(), 1);
            if (header_.shape.size() != 2 || header_.shape[1] > 6) throw InputError("needs the shape (N, 3) or (N, 6)");
            rows_ = header_.shape[0];
            width_ = header_.shape[1];
            record_of(std::vector<double>(width_), kind);
            if (rows_ > (file_.bytes().size() - header_.size) / (width_ * number_bytes_))
                throw InputError(fmt::format("is cut short: its header promises {} rows", rows_));
        } catch (const InputError& error) {
            throw InputError(path, error.what());
        }
    }

    Parser next(std::size_t records) override {
        if (taken_ == rows_) return {};
        const std::size_t first = taken_;
        const std::size_t count = std::min(records, rows_ - first);
        taken_ += count;
        return [=, this] { return parse(first, count); };
    }

    bool has_more_ready() override { return taken_ < rows_; }
    std::string place(std::size_t line) const override { return fmt::format("{}: row {}", path_.string(), line - 1); }

private:
    RecordBlock parse(std::size_t first, std::size_t count) const {
        RecordBlock block;
        Records& records = block.records;
        records.points.resize(count);
        if (kind_ != RecordKind::kPoint) records.vectors.resize(count, Vec3(std::nan("")));
        const std::size_t stride = header_.fortran_order ? 1 : width_;
        for (std::size_t column = 0; column < width_; ++column) {
            const std::size_t start = first * stride + column * (header_.fortran_order ? rows_ : 1);
            const std::byte* from = file_.bytes().data() + header_.size + start * number_bytes_;
            Vec3& out = column < 3 ? records.points[0] : records.vectors[0];
            read_(from, stride, count, &out[static_cast<int>(column % 3)], 3);
            if (header_.fortran_order || column + 1 == width_) release(from, count * stride * number_bytes_);
        }
        for (; block.lines < count && block.fault.empty(); ++block.lines) {
            const Vec3& point = records.points[block.lines];
            if (width_ == 3 && std::abs(point.x) + std::abs(point.y) + std::abs(point.z) <= kMaxCoordinate) continue;
            Record record;
            record.point = point;
            if (width_ == 6) record.vector = records.vectors[block.lines];
            try {
                check_record(record, kind_);
            } catch (const InputError& error) {
                block.fault = error.what();
                records.points.resize(block.lines);
            }
        }
        return block;
    }

    /// Rows that have been read must not stay in the process's memory. They go in large pieces, which is cheaper.
    void release(const std::byte* from, std::size_t bytes) const {
        constexpr std::size_t kPiece = 4 << 20;
        const std::size_t begin = (from - file_.bytes().data()) / kPiece * kPiece;
        const std::size_t end = std::min(from - file_.bytes().data() + bytes, file_.bytes().size()) / kPiece * kPiece;
        if (end > begin) ::madvise(const_cast<std::byte*>(file_.bytes().data()) + begin, end - begin, MADV_DONTNEED);
    }

    Path path_;
    RecordKind kind_;
    MappedFile file_;
    NpyHeader header_;
    decltype(&read_column<float>) read_ = nullptr;
    std::size_t number_bytes_ = 0;
    std::size_t rows_ = 0;
    std::size_t width_ = 0;
    std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<RecordSource> npy_records(const Path& file, RecordKind kind) {
    return std::make_unique<NpyRecords>(file, kind);
}

}  // namespace kiln
