#pragma once

#include <memory>

#include "formats/chunk_index.h"
#include "formats/layout.h"
#include "formats/volume_reader.h"

namespace kiln {

/// Bytes, and what keeps them alive.
struct Blob {
    Bytes bytes;
    std::shared_ptr<const void> owner;
};

/// Reads the file of a chunk in a folder. Plain floats are used where they lie. Throws InputError, naming `path`.
Chunk decode_chunk(const Layout& layout, const ChunkKey& key, Blob file, const Path& path);

/// Reads what `ChunkEncoder::texels` gave.
Chunk decode_texels(const Layout& layout, const ChunkKey& key, Blob texels);

/// A chunk that has no file.
Chunk uniform_chunk(const Layout& layout, const ChunkKey& key, ChunkState state);

}  // namespace kiln
