#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/files.h"
#include "core/grid.h"
#include "formats/checksum.h"
#include "formats/encoding.h"

namespace kiln {

inline constexpr int kFormatVersion = 1;

/// The options that decided the samples, spelled as on the command line, so that a bake can be checked or redone.
struct Recipe {
    std::string sign = "auto";
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    std::vector<std::string> tags;
    bool collision_only = false;
    std::optional<double> scale;
    std::string up;  ///< "y" or "z"; empty for the file's own.
    bool flip = false;
};

/// One of several bakes that together hold each chunk once.
struct Shard {
    int index = 0;
    int count = 1;

    bool operator==(const Shard&) const = default;
};

/// Counts of what the rules for levels found in a mesh and did about it, by name.
using Findings = std::map<std::string, std::uint64_t>;

struct FileEntry {
    std::string name;
    FileSum sum;
    IndexBox samples;  ///< The fine samples that the file covers, in stored axes; empty for other files.
};

/// All that is known about a bake without reading a sample. Lengths and axes are the world's, whatever the engine.
struct Manifest {
    Grid grid;
    Encoding encoding;
    Box geometry;             ///< The box of what was baked.
    bool has_coarse = false;  ///< A banded bake has a coarse field, unless it came from another program's level set.
    double source_error = 0;  ///< The quantization error of the bake that this one was converted from.
    Recipe recipe;
    std::uint64_t input_hash = 0;  ///< Of the input's content and the release that baked it.
    Findings findings;
    std::optional<Shard> shard;

    /// A folder's index, then its chunks where they are few; or a single volume, then its coarse field.
    std::vector<FileEntry> files;
    /// Single volumes only: a checksum for each chunk's texels, so that a part can be read without the whole.
    std::vector<std::uint32_t> block_checksums;
};

/// A manifest that a later release wrote.
class NewerFormatError : public InputError {
public:
    using InputError::InputError;
};

std::string manifest_text(const Manifest& manifest);

/// Whether two bakes have the same input and options, and so the same chunks.
bool same_job(Manifest a, Manifest b);

/// Throws InputError, naming `file`.
Manifest parse_manifest(std::string_view text, const Path& file);

}  // namespace kiln
