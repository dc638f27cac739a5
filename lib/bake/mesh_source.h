#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/sample_source.h"
#include "mesh/mesh.h"

namespace kiln {

enum class SignMode { kAuto, kWinding, kUnsigned };
constexpr auto spellings(SignMode) { return std::array{"auto", "winding", "unsigned"}; }

enum class Device { kAuto, kCpu, kCuda };
constexpr auto spellings(Device) { return std::array{"auto", "cpu", "cuda"}; }

/// What `SignMode::kAuto` found in a mesh and did about it.
struct SignReport {
    std::size_t parts = 0;
    std::size_t open_parts = 0;
    std::size_t rooms = 0;            ///< Inward-facing shells that no solid encloses.
    std::size_t flipped_faces = 0;    ///< Turned over to agree with their neighbours.
    std::size_t duplicate_faces = 0;  ///< Dropped.
    std::size_t buried_faces = 0;     ///< Wholly or partly inside solids.
    std::size_t thickened_faces = 0;  ///< On sheets, or on walls thinner than a voxel.
    std::size_t uncut_faces = 0;      ///< In too dense a tangle to cut; they count even where buried.
};

/// The exact signed distance field of a mesh.
class MeshSource : public SampleSource {
public:
    virtual const SignReport& report() const = 0;
    /// The device that computes the samples: never `kAuto`.
    virtual Device device() const = 0;
};

/// Prepares `mesh`, in world units, for sampling on `grid`. Throws InputError where the two span too many voxels.
std::unique_ptr<MeshSource> make_mesh_source(Mesh mesh, const Grid& grid, SignMode sign = SignMode::kAuto,
                                             Device device = Device::kCpu);

/// Roughly the peak memory of `make_mesh_source` and its result, in bytes.
std::size_t mesh_source_memory(std::size_t faces);

}  // namespace kiln
