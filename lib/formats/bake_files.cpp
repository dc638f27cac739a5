#include "formats/bake_files.h"

#include "formats/chunk_index.h"

namespace kiln {

std::vector<FileEntry> list_files(const CommittedBake& bake) {
    const BakePlace& place = bake.place();
    const Manifest& manifest = bake.manifest();
    std::vector<FileEntry> files{{place.single() ? place.volume : kIndexName, manifest.files[0].sum, {}}};
    if (place.single()) {
        files[0].samples = Layout(manifest).grid().samples;
        if (manifest.has_coarse) files.push_back({place.coarse_name(), manifest.files[1].sum, {}});
        return files;
    }
    const ChunkIndex index(bake);
    const Layout& layout = index.layout();
    for (std::int64_t number = 0; number < layout.size(); ++number) {
        const ChunkKey key = layout.key(number);
        const ChunkRecord record = index.record(key);
        if (record.state == ChunkState::kStored)
            files.push_back({layout.file_name(key), record.file, layout.samples(key)});
    }
    return files;
}

void verify_file(const CommittedBake& bake, const FileEntry& file) {
    require_intact(FileSummer(bake.open(file.name)).finish() == file.sum, bake.place().folder / file.name);
}

}  // namespace kiln
