#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/files.h"

struct XXH3_state_s;

namespace kiln {

/// `hash_bytes` of bytes that come in pieces.
class Checksum {
public:
    Checksum();
    void add(Bytes bytes);
    std::uint64_t value() const;

private:
    std::shared_ptr<XXH3_state_s> state_;
};

/// What identifies a file's content.
struct FileSum {
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;

    bool operator==(const FileSum&) const = default;
};

FileSum sum_of(std::span<const Bytes> pieces);
FileSum sum_of(Bytes bytes);

/// Sums a file of any size in little memory, and can follow a writer through it. Throws InputError.
class FileSummer {
public:
    explicit FileSummer(MappedFile file) : file_(std::move(file)) {}
    /// The bytes before `end` will not change any more.
    void advance(std::uint64_t end);
    FileSum finish();

private:
    MappedFile file_;
    Checksum checksum_;
    std::uint64_t summed_ = 0;
};

/// Takes a part of a mapped file out of the process's resident memory. It stays readable.
void release_pages(Bytes mapped);

/// Throws InputError, naming `file` as damaged, unless `intact`.
void require_intact(bool intact, const Path& file);

}  // namespace kiln
