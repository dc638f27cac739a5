#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/volume_reader.h"
#include "pipeline/bake_options.h"

namespace kiln {

/// What a bake is made from, read but not yet prepared.
class BakeInput {
public:
    struct Prepared {
        std::unique_ptr<SampleSource> source;
        Findings findings = {};
        Device device = Device::kCpu;
    };

    virtual ~BakeInput() = default;

    /// The options, with the defaults that the input itself states.
    virtual BakeOptions settled(BakeOptions options) const { return options; }
    /// Roughly the area of the surface within `bounds`, which decides the size of a banded bake.
    virtual double area_within(const Box& bounds) const = 0;
    /// Roughly the memory that `prepare` and its result need, in bytes.
    virtual std::size_t memory() const { return 0; }
    /// Of all the content, and of nothing else: an equal hash means that an earlier bake is still right.
    virtual std::uint64_t hash() const = 0;
    /// Throws InputError where the input does not suit the grid.
    virtual void check(const Grid& /*grid*/) const {}
    /// Called once, last.
    virtual Prepared prepare(const Grid& grid, Device device) = 0;

    Box geometry;
    std::size_t triangles = 0;
    Recipe recipe;
    std::optional<VolumeInfo> earlier;  ///< Where the input is a bake, whose lattice the output keeps.
    std::vector<std::string> warnings;
};

/// Whether any option is given that only a mesh can follow.
bool shapes_meshes(const LevelOptions& level);

/// Chooses by the inputs' names. Throws InputError or UsageError.
std::unique_ptr<BakeInput> open_bake_input(const BakeOptions& options);

}  // namespace kiln
