#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "mesh/readers/text_scanner.h"
#include "query/text_layout.h"

namespace kiln {
namespace {

constexpr std::size_t kUsualLineBytes = 32;
constexpr std::size_t kMaxLineBytes = 1 << 20;
constexpr std::size_t kMaxTitleLines = 20;
constexpr int kPipeBytes = 1 << 20;

class TextRecords final : public RecordSource {
public:
    TextRecords(const Path& file, RecordKind kind)
        : name_(file == "-" ? "standard input" : file.string()),
          descriptor_(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC)),
          layout_(kind) {
        if (descriptor_ < 0) throw InputError(name_, "cannot open: " + std::generic_category().message(errno));
        // A larger pipe wakes its writer less often. Other files refuse this, harmlessly.
        ::fcntl(descriptor_, F_SETPIPE_SZ, kPipeBytes);
    }
    TextRecords(const TextRecords&) = delete;
    ~TextRecords() override { ::close(descriptor_); }

    Parser next(std::size_t records) override {
        if (ended_) return {};
        std::string text = read_lines(records * kUsualLineBytes);
        const std::size_t start = settled_ ? 0 : read_opening(text);
        if (ended_ && !settled_ && !first_fault_.empty()) throw InputError(first_fault_);
        if (rest_.size() > kMaxLineBytes)
            throw InputError(name_, "has a line of over a megabyte; write one record on each line");
        return [layout = layout_, text = std::move(text), start] {
            return layout.read_block(std::string_view(text).substr(start));
        };
    }

    bool has_more_ready() override { return !ended_ && readable(streaming_ ? 2 : 0); }

    std::string place(std::size_t line) const override { return fmt::format("{}:{}", name_, opening_lines_ + line); }

private:
    bool readable(int milliseconds) const {
        pollfd wanted{descriptor_, POLLIN, 0};
        return ::poll(&wanted, 1, milliseconds) > 0;
    }

    /// The whole lines that have arrived. Waits only for the first byte.
    std::string read_lines(std::size_t wanted) {
        std::string text = std::exchange(rest_, {});
        const std::size_t kept = text.size();
        std::size_t size = kept;
        do {
            // The buffer grows with what arrives, so that a dialogue does not clear a large one for each line.
            if (size == text.size()) text.resize(std::min(kept + wanted, streaming_ ? kept + wanted : 4 * size + 4096));
            const ssize_t count = ::read(descriptor_, text.data() + size, text.size() - size);
            if (count < 0 && (errno == EINTR || (errno == EAGAIN && readable(-1)))) continue;
            if (count < 0) throw InputError(name_, "cannot read: " + std::generic_category().message(errno));
            ended_ = count == 0;
            size += count;
        } while (!ended_ && size < kept + wanted && readable(streaming_ ? 2 : 0));
        text.resize(size);
        streaming_ = size > 16384;

        if (std::exchange(ended_in_return_, false) && text.starts_with('\n')) text.erase(0, 1);
        if (!ended_) {
            ended_in_return_ = text.ends_with('\r');
            const std::size_t whole = text.find_last_of("\n\r") + 1;
            rest_ = text.substr(whole);
            text.resize(whole);
        }
        return text;
    }

    /// Passes any title and takes any header. Returns where the records start.
    std::size_t read_opening(std::string_view all) {
        std::string_view text = opening_lines_ == 0 ? without_mark(all) : all;
        if (text.substr(0, 256).contains('\0'))
            throw InputError(name_, "is UTF-16 or binary; save it as UTF-8 text, or name a .npy file with --points");
        while (!text.empty() && !settled_) {
            const std::size_t start = all.size() - text.size();
            const std::string_view line = take_line(text);
            Records records;
            try {
                settled_ = layout_.read_header(line);
                if (!settled_) layout_.read_line(line, records);
            } catch (const InputError& error) {
                // A line that is no record is a title if a header follows.
                if (first_fault_.empty()) first_fault_ = place(1) + ": " + error.what();
                if (++titles_ > kMaxTitleLines || (looks_like_record(line) && text.empty()))
                    throw InputError(first_fault_);
            }
            if (records.size() > 0) {
                if (!first_fault_.empty()) throw InputError(first_fault_);
                settled_ = true;
                return start;
            }
            ++opening_lines_;
        }
        return all.size() - text.size();
    }

    std::string name_;
    int descriptor_;
    TextLayout layout_;
    std::string rest_;  ///< The start of a line.
    bool ended_ = false;
    bool ended_in_return_ = false;  ///< A line feed that comes next belongs to the last line.
    bool streaming_ = false;        ///< Input comes in bulk, so more is worth a short wait.
    bool settled_ = false;          ///< The header or the first record has been seen.
    std::size_t opening_lines_ = 0;
    std::size_t titles_ = 0;
    std::string first_fault_;
};

}  // namespace

std::unique_ptr<RecordSource> text_records(const Path& file, RecordKind kind) {
    return std::make_unique<TextRecords>(file, kind);
}

}  // namespace kiln
