#pragma once

#include <memory>
#include <string>

#include "formats/engine.h"
#include "inspect/against.h"
#include "inspect/diff.h"
#include "inspect/health.h"
#include "inspect/picture/slices.h"
#include "inspect/statistics.h"
#include "inspect/subject.h"
#include "inspect/verify.h"

namespace kiln {

/// What sdf-inspect found, as text for people and as JSON. Positions and lengths come out in the engine's terms.
class Report {
public:
    Report(const Subject& subject, Engine engine);
    Report(Report&& other) noexcept;
    ~Report();

    void add_summary(const Subject& subject, const Lattice& lattice, const Statistics& statistics);
    void add_health(const Level& level, const Health& health);
    void add_verification(const Verification& verification);
    void add_agreement(const Level& level, const Agreement& agreement, double voxel_size);
    void add_difference(const Difference& difference, double tolerance, double voxel_size);
    void add_picture(const Path& file, std::span<const Slice> slices);
    void add_surface(const Path& file, const Mesh& mesh);
    void add_warnings(std::span<const std::string> warnings);

    /// Whether every check so far passed.
    bool passed() const;
    const std::vector<std::string>& warnings() const;
    const std::string& text() const;
    std::string json() const;

private:
    struct Content;

    std::unique_ptr<Content> content_;
};

}  // namespace kiln
