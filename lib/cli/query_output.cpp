#include "cli/query_output.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "formats/npy_header.h"

namespace kiln {

QueryOutput::QueryOutput(const Path& path) : path_(path.empty() || path == "-" ? "standard output" : path) {
    if (!path.empty() && path != "-") {
        std::error_code ignored;
        const auto status = std::filesystem::symlink_status(path, ignored);
        if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status))
            staged_ = path.string() + ".part" + std::to_string(::getpid());
        file_ = std::fopen(staged_.empty() ? path.c_str() : staged_.c_str(), "we");
        if (file_ == nullptr) fail();
    }
    std::setvbuf(file_, nullptr, _IONBF, 0);
}

QueryOutput::~QueryOutput() {
    if (file_ != nullptr && file_ != stdout) std::fclose(file_);
    if (!staged_.empty()) ::unlink(staged_.c_str());
}

void QueryOutput::start_array(std::string type, std::vector<std::size_t> row_shape) {
    array_type_ = std::move(type);
    array_shape_ = std::move(row_shape);
    array_shape_.insert(array_shape_.begin(), 0);
    write(npy_header(array_type_, array_shape_));
}

void QueryOutput::write(std::string_view bytes, std::size_t rows) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
    if (!array_shape_.empty()) array_shape_[0] += rows;
}

void QueryOutput::finish() {
    if (!array_shape_.empty()) {
        // The header is padded to the same length for any count of rows.
        if (std::fseek(file_, 0, SEEK_SET) != 0) fail();
        write(npy_header(array_type_, array_shape_));
    }
    if (file_ != stdout && std::fclose(std::exchange(file_, nullptr)) != 0) fail();
    if (!staged_.empty() && std::rename(staged_.c_str(), path_.c_str()) != 0) fail();
}

void QueryOutput::fail() const {
    // Where SIGPIPE is ignored, a reader that has gone must still end the run quietly.
    if (errno == EPIPE && std::signal(SIGPIPE, SIG_DFL) != SIG_ERR) std::raise(SIGPIPE);
    throw MachineError(path_, "cannot write: " + std::generic_category().message(errno));
}

}  // namespace kiln
