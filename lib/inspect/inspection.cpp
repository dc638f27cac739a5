#include "inspect/inspection.h"

#include <cmath>

#include <fmt/core.h>

#include "core/error.h"
#include "inspect/surface.h"

namespace kiln {
namespace {

constexpr int kSliceSize = 1024, kSheetSize = 1600;

void check_request(const Inspection& asked) {
    if (!asked.slices.empty() && asked.picture.empty()) throw UsageError("--slice needs -o FILE.png for its picture");
    if (!asked.picture.empty() && asked.slices.empty() && asked.diff.empty())
        throw UsageError("-o names the picture of --slice or --diff; add one of them");
    if (!asked.picture.empty() && extension_of(asked.picture) != ".png")
        throw UsageError("-o writes a .png, not " + asked.picture.string());
    if (asked.tolerance && asked.against.empty() && asked.diff.empty())
        throw UsageError("--tolerance belongs to --against or --diff; add one of them");
    if (!(asked.tolerance.value_or(0) >= 0 && asked.tolerance.value_or(0) < kInfinity))
        throw UsageError("--tolerance needs a distance of zero or more");
    if (!asked.surface.empty()) check_mesh_output(asked.surface);

    std::vector<Path> inputs = asked.against;
    inputs.insert(inputs.end(), {asked.input, asked.diff});
    for (const Path& output : {asked.picture, asked.surface})
        for (const Path& input : inputs)
            if (std::error_code missing; std::filesystem::equivalent(input, output, missing))
                throw UsageError(output.string() + " is also an input; choose another name for the output");
}

class Inspector {
public:
    Inspector(const Inspection& asked, const Progress& progress)
        : asked_(asked),
          progress_(progress),
          axes_(asked.engine),
          subject_(asked.input, asked.subject),
          report_(subject_, asked.engine) {
        if (asked.tolerance) tolerance_ = *asked.tolerance / axes_.units;
    }

    Report run() && {
        report_.add_warnings(subject_.level().warnings);
        if (subject_.kind() == SubjectKind::kBake && asked_.subject.rules.level != LevelOptions())
            throw UsageError(
                "a bake records how its meshes were chosen and placed; leave out --include, --scale and the like");
        if (subject_.is_stored() && asked_.subject.voxel_size)
            throw UsageError("--voxel-size is for a scene or a mesh; a volume has its own");
        if (asked_.verify) {
            if (!subject_.is_stored())
                throw UsageError("--verify checks stored files, but " + asked_.input.string() + " is a " +
                                 spelled(subject_.kind()));
            report_.add_verification(verify_volume(asked_.input, progress_));
            // Whatever else was asked would only stop at the same damage.
            if (!report_.passed()) return std::move(report_);
        }
        if (!asked_.against.empty()) check_against_meshes();
        if (!asked_.diff.empty())
            compare();
        else if (!asked_.slices.empty())
            write_picture(nullptr, {});
        if (!asked_.surface.empty()) {
            const Mesh mesh = extract_surface(within_bounds(subject_.lattice()), progress_);
            write_mesh(asked_.surface, mesh, 1e-3 * subject_.info().grid.voxel_size);
            report_.add_surface(asked_.surface, mesh);
        }
        if (report_.text().empty()) describe();
        return std::move(report_);
    }

private:
    Lattice within_bounds(const Lattice& lattice) const {
        if (!asked_.bounds) return lattice;
        Box world;
        for (const Vec3& corner : {asked_.bounds->min, asked_.bounds->max}) world.add(axes_.to_world(corner));
        Lattice part = lattice.clipped(lattice.samples_in(world));
        if (part.samples().empty())
            throw UsageError("--bounds holds none of the field's samples; sdf-inspect prints its bounds");
        return part;
    }

    void describe() {
        if (subject_.kind() == SubjectKind::kMesh)
            return report_.add_health(subject_.level(), check_health(subject_.level()));
        const Lattice lattice = within_bounds(subject_.lattice());
        report_.add_summary(subject_, lattice, measure(lattice, progress_));
    }

    void check_against_meshes() {
        const Level level = read_level(asked_.against, subject_.rules().level);
        report_.add_warnings(level.warnings);
        const AgainstOptions options{tolerance_, asked_.samples, subject_.rules().sign == SignMode::kAuto};
        const Lattice lattice = within_bounds(subject_.lattice());
        report_.add_agreement(level, check_against(lattice, level, options, progress_), lattice.voxel_size());
    }

    /// Puts a scene or a mesh on the other's grid, so that nothing is interpolated.
    static void share_grid(Subject& a, Subject& b) {
        if (a.is_stored() != b.is_stored()) return a.is_stored() ? b.move_to(a.info()) : a.move_to(b.info());
        if (a.is_stored()) return;
        VolumeInfo both = a.info();
        const IndexBox other = Lattice(both).samples_in(b.info().grid.bounds());
        both.grid.samples = {glm::min(both.grid.samples.begin, other.begin),
                             glm::max(both.grid.samples.end, other.end)};
        a.move_to(both), b.move_to(both);
    }

    void compare() {
        SubjectOptions options = asked_.subject;
        options.rules = subject_.rules();
        Subject other(asked_.diff, options);
        report_.add_warnings(other.level().warnings);
        share_grid(subject_, other);
        Lattice before = subject_.lattice(), after = other.lattice();
        const double voxel = std::max(before.voxel_size(), after.voxel_size());
        const double relative = tolerance_ ? 0 : before.relative_error() + after.relative_error();
        double tolerance = before.info().value_error + after.info().value_error + 1e-3 * voxel;
        if (before.voxel_size() != after.voxel_size() || before.info().offset != after.info().offset) {
            // Interpolation errs by up to half a cell's diagonal.
            tolerance += std::sqrt(0.75) * std::min(before.voxel_size(), after.voxel_size());
            if (before.voxel_size() < voxel)
                before = before.resampled(after);
            else
                after = after.resampled(before);
        }
        tolerance = tolerance_.value_or(tolerance);
        const Difference difference =
            compare_fields(within_bounds(before), within_bounds(after), {tolerance, relative}, progress_);
        report_.add_difference(difference, tolerance, voxel);
        if (asked_.picture.empty()) return;
        const Vec3 focus =
            difference.total.largest > 0 ? difference.total.largest_at : before.bounds(before.samples()).centre();
        write_picture(&other.field(), axes_.to_engine(focus));
    }

    /// Without slices asked for, those through `focus`.
    void write_picture(const Field* other, const Vec3& focus) {
        SliceView view;
        view.engine = axes_;
        const Box world = Lattice(subject_.info()).bounds(subject_.info().grid.samples);
        Box whole;
        for (const Vec3& corner : {world.min, world.max}) whole.add(axes_.to_engine(corner));
        view.box = asked_.bounds.value_or(whole);
        for (const std::string& text : asked_.slices)
            for (const Slice& slice : parse_slices(text, view.box, asked_.sheet)) view.slices.push_back(slice);
        for (int axis = 0; axis < 3 && asked_.slices.empty(); ++axis)
            if (view.box.size()[(axis + 1) % 3] > 0 && view.box.size()[(axis + 2) % 3] > 0)
                view.slices.push_back({axis, focus[axis]});
        if (view.slices.empty() || view.slices.size() > kMostSlices)
            throw UsageError(
                fmt::format("a picture holds from 1 to {} slices, not {}", kMostSlices, view.slices.size()));
        for (const auto& [axis, position] : view.slices) {
            const char name = "xyz"[axis];
            if (!(view.box.size()[(axis + 1) % 3] > 0 && view.box.size()[(axis + 2) % 3] > 0))
                throw UsageError(fmt::format("a slice across {} has no area here; choose another axis", name));
            if (!std::isfinite(position) ||
                (subject_.kind() != SubjectKind::kScene && (position < whole.min[axis] || position > whole.max[axis])))
                throw UsageError(fmt::format("--slice {0}={1} misses the field, whose {0} runs from {2:.7g} to {3:.7g}",
                                             name, position, whole.min[axis], whole.max[axis]));
        }
        view.size = asked_.picture_size.value_or(view.slices.size() == 1 ? kSliceSize : kSheetSize);
        write_png(asked_.picture, other != nullptr ? draw_difference(subject_.field(), *other, view)
                                                   : draw_slices(subject_.field(), view));
        report_.add_picture(asked_.picture, view.slices);
    }

    const Inspection& asked_;
    const Progress& progress_;
    EngineAxes axes_;
    std::optional<double> tolerance_;  ///< In world units.
    Subject subject_;
    Report report_;
};

}  // namespace

Report inspect(const Inspection& inspection, const Progress& progress) {
    check_request(inspection);
    return Inspector(inspection, progress).run();
}

}  // namespace kiln
