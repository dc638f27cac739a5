#pragma once

#include <memory>
#include <optional>

#include "bake/mesh_source.h"
#include "bake/sign/sign_field.h"

namespace kiln {

/// All that a mesh's samples are computed from, on any device. It refers to itself, so it stays where it is made.
class PreparedMesh {
public:
    PreparedMesh(Mesh mesh, const Grid& grid, SignMode mode);
    PreparedMesh(const PreparedMesh&) = delete;

    const DistanceField& distances() const { return *distances_; }
    /// Null for an unsigned field.
    const SignField* signs() const { return signs_ ? &*signs_ : nullptr; }
    const SignReport& report() const { return report_; }

private:
    void prepare_as_placed(Mesh mesh, const Grid& grid, bool with_sign);
    void prepare_as_level(Mesh mesh, const Grid& grid);

    SignReport report_;
    std::optional<Shell> shell_;
    std::optional<Interior> interior_;
    std::optional<DistanceField> distances_;
    std::optional<SignField> signs_;
};

}  // namespace kiln
