#include "formats/checksum.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include "core/error.h"

namespace kiln {

Checksum::Checksum() : state_(XXH3_createState(), XXH3_freeState) {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset(state_.get());
}

void Checksum::add(Bytes bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }

std::uint64_t Checksum::value() const { return XXH3_64bits_digest(state_.get()); }

FileSum sum_of(std::span<const Bytes> pieces) {
    Checksum checksum;
    std::uint64_t size = 0;
    for (const Bytes piece : pieces) {
        checksum.add(piece);
        size += piece.size();
    }
    return {size, checksum.value()};
}

FileSum sum_of(Bytes bytes) { return {bytes.size(), XXH3_64bits(bytes.data(), bytes.size())}; }

void FileSummer::advance(std::uint64_t end) {
    constexpr std::uint64_t kWindow = 8 << 20;
    while (summed_ < end) {
        const Bytes window = file_.bytes().subspan(summed_, std::min(kWindow, end - summed_));
        checksum_.add(window);
        summed_ += window.size();
        if (summed_ < file_.bytes().size()) release_pages(file_.bytes());
    }
}

FileSum FileSummer::finish() {
    advance(file_.bytes().size());
    return {summed_, checksum_.value()};
}

void release_pages(Bytes mapped) {
    const std::size_t into_page = reinterpret_cast<std::uintptr_t>(mapped.data()) % ::getpagesize();
    ::madvise(const_cast<std::byte*>(mapped.data()) - into_page, mapped.size() + into_page, MADV_DONTNEED);
}

void require_intact(bool intact, const Path& file) {
    if (!intact) throw InputError(file, "is damaged, or has changed since its manifest was written; bake again");
}

}  // namespace kiln
