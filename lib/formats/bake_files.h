#pragma once

#include <vector>

#include "formats/bake_place.h"

namespace kiln {

/// Every file of a bake but its manifest, however many there are. Throws InputError where the index is damaged.
std::vector<FileEntry> list_files(const CommittedBake& bake);

/// Reads a listed file whole. Throws InputError, naming it, where it is missing or damaged. Safe from many threads.
void verify_file(const CommittedBake& bake, const FileEntry& file);

}  // namespace kiln
