#include "core/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/error.h"

namespace kiln {
namespace {

std::string describe(int error) { return std::generic_category().message(error); }

[[noreturn]] void fail_to_write(const Path& path, int error) {
    throw MachineError(path, "cannot write: " + describe(error) + "; check the folder and its free space");
}

}  // namespace

std::string extension_of(const Path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

MappedFile::MappedFile(const Path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) throw InputError(path, "cannot open: " + describe(errno));
    struct stat status{};
    const bool regular = ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    const auto size = regular ? static_cast<std::size_t>(status.st_size) : 0;
    void* data = size > 0 ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : nullptr;
    const int error = errno;
    ::close(descriptor);
    if (!regular) throw InputError(path, "is not a regular file");
    if (data == MAP_FAILED) throw MachineError(path, "cannot map into memory: " + describe(error));
    bytes_ = {static_cast<const std::byte*>(data), size};
}

MappedFile::MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

MappedFile::~MappedFile() {
    if (!bytes_.empty()) ::munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

OutputFile::OutputFile(Path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_to_write(path_, errno);
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::append(Bytes bytes) {
    write_at(appended_, bytes);
    appended_ += bytes.size();
}

void OutputFile::write_at(std::uint64_t offset, Bytes bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) fail_to_write(path_, errno);
        bytes = bytes.subspan(written);
        offset += written;
    }
}

void OutputFile::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(path_, errno);
}

void replace_file(const Path& path, Bytes bytes) {
    const Path staged = path.string() + ".part" + std::to_string(::getpid());
    try {
        OutputFile file(staged);
        file.append(bytes);
        file.close();
        if (::rename(staged.c_str(), path.c_str()) != 0) fail_to_write(path, errno);
    } catch (...) {
        ::unlink(staged.c_str());
        throw;
    }
}

}  // namespace kiln
