#include "render/job.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.h"
#include "render/director.h"
#include "render/flat.h"
#include "render/overlay.h"
#include "render/tiles.h"
#include "scene/scene_file.h"

namespace kiln::render {
namespace {

Path frame_path(const Path& pattern, int frame) {
    std::string stem = pattern.stem().string();
    if (!stem.contains('#')) stem += "_####";
    const std::size_t first = stem.find('#');
    const std::size_t digits = std::min(stem.find_first_not_of('#', first), stem.size()) - first;
    stem.replace(first, digits, fmt::format("{:0{}}", frame, digits));
    return pattern.parent_path() / (stem + pattern.extension().string());
}

/// The field of a job at each of its frames.
class Subject {
public:
    explicit Subject(const Job& job) : job_(job) {
        if (is_scene_file(job.field))
            file_.emplace(job.field, job.volume);
        else
            volume_ = open_volume_field(job.field, job.volume);
        go_to(0);
    }

    bool moves() const { return job_.frames > 0 && file_ && file_->duration() > 0; }

    void go_to(int frame) {
        if (!file_ || (scene_ && !moves())) return;
        scene_ = file_->at(job_.time + (moves() ? file_->duration() * frame / job_.frames : 0));
    }

    const Field& field() const { return scene_ ? *scene_ : *volume_; }
    /// Null in 3D.
    const Scene* flat() const { return scene_ && scene_->dimensions() == 2 ? scene_.get() : nullptr; }
    Stage stage() const { return staged(scene_ ? scene_->stage() : Stage(), job_.stage); }

    std::vector<Path> inputs() const {
        std::vector<Path> paths = file_ ? file_->files() : std::vector<Path>();
        paths.push_back(job_.field);
        return paths;
    }

private:
    const Job& job_;
    std::optional<SceneFile> file_;
    std::unique_ptr<Scene> scene_;
    std::unique_ptr<Field> volume_;
};

void check_options(const Job& job, bool flat) {
    const ViewOptions& view = job.view;
    const StageOptions& stage = job.stage;
    const Mode mode = job.picture.mode;
    if (flat && (view.eye || view.orbit || view.clip || job.turntable || !job.marks.empty() || mode > Mode::kDiffuse))
        throw UsageError(
            fmt::format("{} is 2D, so it has no camera, clip, turntable, marks or other modes; choose the view with "
                        "--target and --view-height, or extrude it",
                        job.field.string()));
    if (!flat && (stage.fill || stage.feather || stage.outline || stage.glow || stage.contours))
        throw UsageError(
            fmt::format("{} is 3D, and fill, feather, outline, glow and contours are for 2D scenes; leave them out",
                        job.field.string()));
    if (mode == Mode::kDepth && !job.marks.empty())
        throw UsageError("marks cannot be drawn on depths; choose another --mode");
}

void prepare_output(const Path& output, const std::vector<Path>& inputs) {
    std::error_code error;
    for (const Path& input : inputs)
        if (std::filesystem::equivalent(input, output, error))
            throw UsageError(
                fmt::format("{} is an input, and would be lost; choose another name for -o", output.string()));
    if (output.has_parent_path()) std::filesystem::create_directories(output.parent_path(), error);
    if (output.has_parent_path() && error)
        throw MachineError(output.parent_path(), "cannot make the folder: " + error.message());
}

/// Draws the frames of one job.
class Studio {
public:
    explicit Studio(const Job& job)
        : job_(job),
          subject_(job),
          turns_(job.frames > 0 && (job.turntable || !subject_.moves())),
          aspect_(static_cast<double>(job.picture.width) / job.picture.height),
          director_(job.view, aspect_, turns_) {
        check_options(job, subject_.flat() != nullptr);
        constexpr int kMostMoments = 12;
        const int moments = subject_.moves() ? std::min(job.frames, kMostMoments) : 1;
        for (int moment = 0; moment < moments; ++moment) {
            subject_.go_to(moments == 1 ? 0 : (job.frames - 1) * moment / (moments - 1));
            if (subject_.flat() != nullptr)
                flat_bounds_.add(subject_.field().surface_bounds());
            else
                director_.consider(subject_.field(), subject_.stage());
        }
        summary.cutaway_height = director_.cutaway_height();
    }

    void draw(int frame, const Progress& progress) {
        const Path path = job_.frames == 0 ? job_.output : frame_path(job_.output, frame);
        subject_.go_to(frame);
        prepare_output(path, subject_.inputs());
        subject_.flat() != nullptr ? draw_2d(path, progress) : draw_3d(frame, path, progress);
        summary.files.push_back(path);
    }

    Summary summary;

private:
    void draw_2d(const Path& path, const Progress& progress) const {
        const Scene& scene = *subject_.flat();
        const Stage stage = subject_.stage();
        const FlatView fitted = flat_view(flat_bounds_, !scene.has_own_bounds(), stage.style, aspect_);
        const FlatView view{job_.view.target.value_or(fitted.centre), job_.view.height.value_or(fitted.height)};
        write_png(path, draw_flat(scene, stage, view, job_.picture, progress));
    }

    void draw_3d(int frame, const Path& path, const Progress& progress) {
        const Field& field = subject_.field();
        const PictureOptions& picture = job_.picture;
        const Stage stage = subject_.stage();
        CameraSettings settings = director_.camera(stage);
        if (turns_) settings = turned(settings, 360.0 * frame / job_.frames);
        const World world(field, Camera(settings, picture.width, picture.height), director_.clip(),
                          stage.ground ? std::optional(director_.ground_height()) : std::nullopt);
        if (frame == 0) describe(world, settings);

        if (picture.mode == Mode::kDepth) {
            const auto [near, far] = *summary.depth_range;
            return write_png(path, depth_picture(draw_depths(world, picture), near, far, picture.transparent));
        }
        Image8 image = draw_picture(world, stage, picture, progress);
        if (!job_.marks.empty())
            draw_marks(job_.marks, world.camera(), draw_depths(world, picture),
                       std::max(2 * field.voxel_size(), world.size() / 100), image);
        write_png(path, image);
    }

    void describe(const World& world, const CameraSettings& settings) {
        summary.camera = settings;
        const Vec3 eye = *settings.eye;
        const Box& bounds = director_.bounds();
        if (job_.picture.mode == Mode::kDepth) {
            const double radius = glm::length(bounds.size()) / 2;
            const double centre = settings.orthographic ? glm::dot(bounds.centre() - eye, world.camera().forward())
                                                        : glm::distance(bounds.centre(), eye);
            const double near = std::max(0.0, centre - radius);
            summary.depth_range = job_.depth_range.value_or(DepthRange{near, std::max(centre, near) + radius});
        }
        Sample at_eye;
        world.sample({&eye, 1}, {&at_eye, 1});
        if (at_eye.distance < 0 && world.field().domain().contains(eye) && !settings.orthographic)
            summary.warnings.emplace_back(
                "the eye is inside a solid, which fills the picture; move --eye, or use --clip");
    }

    const Job& job_;
    Subject subject_;
    bool turns_;
    double aspect_;
    Director director_;
    Box flat_bounds_;
};

}  // namespace

Summary run(const Job& job, const Progress& progress) {
    if (extension_of(job.output) != ".png")
        throw UsageError(fmt::format("{}: pictures are PNG files; end the name in .png", job.output.string()));
    if (std::int64_t{job.picture.width} * job.picture.height > kMaxImagePixels)
        throw InputError(fmt::format("a picture can have {} pixels; choose a smaller --size", kMaxImagePixels));
    Studio studio(job);
    const int count = std::max(1, job.frames);
    for (int frame = 0; frame < count; ++frame)
        studio.draw(frame, part_of(progress, static_cast<double>(frame) / count, (frame + 1.0) / count));
    return studio.summary;
}

}  // namespace kiln::render
