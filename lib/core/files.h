#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace kiln {

using Path = std::filesystem::path;
using Bytes = std::span<const std::byte>;

inline Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// The extension with its dot, in lower case.
std::string extension_of(const Path& path);

/// A regular file, mapped for reading. Throws InputError.
class MappedFile {
public:
    explicit MappedFile(const Path& path);
    MappedFile(MappedFile&& other) noexcept;
    ~MappedFile();

    Bytes bytes() const { return bytes_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

private:
    Bytes bytes_;
};

/// A file that is created or emptied, with every write checked. Throws MachineError.
class OutputFile {
public:
    explicit OutputFile(Path path);
    OutputFile(const OutputFile&) = delete;
    ~OutputFile();

    void append(Bytes bytes);
    /// Safe from many threads.
    void write_at(std::uint64_t offset, Bytes bytes) const;
    /// Some file systems report a failed write only here.
    void close();

private:
    Path path_;
    int descriptor_;
    std::uint64_t appended_ = 0;
};

/// Replaces `path` with `bytes` in one step, so that a failure leaves the earlier file whole.
void replace_file(const Path& path, Bytes bytes);

}  // namespace kiln
