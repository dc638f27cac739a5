#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "cli/named_option.h"
#include "cli/progress_bar.h"
#include "cli/tool.h"
#include "render/job.h"

namespace {

using namespace kiln;

constexpr const char* kExamples = R"(  sdf-raymarch level.bake -o level.png
  sdf-raymarch level.bake -o hall.png --eye=-6,1.7,2 --target=3,1,0 --fov 60
  sdf-raymarch level.bake -o plan.png --orbit=0,90 --orthographic --marks tracks.jsonl
  sdf-raymarch statue.vdb -o spin.png --frames 60 --ground --tricubic
  sdf-raymarch logo.png -o glow.png --glow 40 --transparent)";

/// Adds the options, which fill in a job. --engine comes first, because the coordinates that follow are converted by
/// it.
class Options {
public:
    explicit Options(CLI::App& app) : app_(app) {
        app.add_option("FIELD", job.field, "A bake, a volume, a scene or a PNG mask")->required()->type_name("");
        app.add_option("-o,--output", job.output, "The picture to write")->required()->type_name("FILE.png");
        add_named_option<Engine>(app, "--engine", engine_, "Use the axes and units of unity, unreal or godot");
        app.add_flag("--json", json, "Print the files written and the camera chosen");
        add_picture();
        add_view();
        add_stage();
        add_animation();
    }

    EngineAxes axes() const { return EngineAxes(engine_); }

    render::Job job;
    bool json = false;

private:
    /// An option of as many numbers as `form` has names, such as X,Y,Z.
    CLI::Option* numbers(const std::string& name, const std::string& form, const std::string& help,
                         std::function<void(const std::vector<double>&)> take, char separator = ',') {
        const auto parse = [=, use = std::move(take)](const std::string& text) {
            std::vector<double> values;
            bool good = true;
            for (const std::string& word : CLI::detail::split(CLI::detail::to_lower(text), separator))
                good &= CLI::detail::lexical_cast(CLI::detail::trim_copy(word), values.emplace_back()) &&
                        std::abs(values.back()) <= 1e15;
            if (!good || values.size() != CLI::detail::split(form, separator).size())
                throw CLI::ValidationError(name, fmt::format("needs {}, not {}", form, text));
            use(values);
        };
        return app_.add_option_function<std::string>(name, parse, help)->type_name(form);
    }

    CLI::Option* point(const std::string& name, const std::string& help, std::optional<Vec3>& place) {
        return numbers(name, "X,Y,Z", help, [&](const auto& v) { place = axes().to_world({v[0], v[1], v[2]}); });
    }

    Vec3 direction(const std::string& name, const std::vector<double>& v) const {
        const Vec3 vector = axes().turned(Vec3(v[0], v[1], v[2]));
        require(glm::length(vector) > 0, name, "a direction, not zeros");
        return glm::normalize(vector);
    }

    CLI::Option* length(const std::string& name, const std::string& help, std::optional<double>& value) {
        return numbers(name, "LENGTH", help, [this, name, &value](const auto& v) {
            require(v[0] >= 0, name, "a length of 0 or more");
            value = v[0] / axes().units;
        });
    }

    void toggle(const std::string& name, const std::string& help, std::optional<bool>& value) {
        app_.add_flag_function(
            fmt::format("--{0},!--no-{0}", name), [&](std::int64_t count) { value = count > 0; }, help);
    }

    static void require(bool good, const std::string& name, const std::string& wanted) {
        if (!good) throw CLI::ValidationError(name, "needs " + wanted);
    }

    void add_picture() {
        render::PictureOptions& picture = job.picture;
        app_.option_defaults()->group("Picture");
        const auto take_size = [&](const std::vector<double>& v) {
            for (const double side : v)
                require(side >= 1 && side <= 65536 && side == std::floor(side), "--size",
                        "whole numbers from 1 to 65536");
            picture.width = static_cast<int>(v[0]);
            picture.height = static_cast<int>(v[1]);
        };
        numbers("--size", "WxH", "Pixels (default 1280x720)", take_size, 'x');
        add_named_option<render::Mode>(app_, "--mode", picture.mode,
                                       "shaded (default), diffuse, normals, depth, steps or occlusion");
        app_.add_option("--samples", picture.samples, "Rays for every pixel (default: one, and eight at edges)")
            ->check(CLI::Range(1, 1024).description(""))
            ->type_name("N");
        app_.add_flag_callback(
            "--tricubic", [&] { job.volume.interpolation = Interpolation::kTricubic; },
            "Round off the outlines of a coarse bake");
        app_.add_flag("--transparent", picture.transparent, "Leave the background clear");
        numbers("--exposure", "STOPS", "Brighten, or below 0 darken", [&](const auto& v) {
            require(std::abs(v[0]) <= 30, "--exposure", "a number from -30 to 30");
            picture.exposure = static_cast<float>(std::exp2(v[0]));
        });
        numbers("--depth-range", "NEAR,FAR", "The distances that --mode depth draws white and black",
                [&](const auto& v) {
                    require(v[0] < v[1], "--depth-range", "NEAR below FAR");
                    job.depth_range = {v[0] / axes().units, v[1] / axes().units};
                });
        app_.add_option_function<std::vector<Path>>(
                "--marks", [&](const auto& files) { job.marks = render::read_marks(files, axes()); },
                "Draw the tracks or contacts in a file from sdf-query; may be repeated")
            ->allow_extra_args(false)
            ->type_name("FILE");
    }

    void add_view() {
        render::ViewOptions& view = job.view;
        app_.option_defaults()->group("View");
        CLI::Option* eye = point("--eye", "Where the camera is (default: where everything fits)", view.eye);
        point("--target", "What it looks at (default: the middle)", view.target);
        numbers("--orbit", "AZIMUTH,ELEVATION", "Fit everything from this direction, in degrees", [&](const auto& v) {
            require(std::abs(v[1]) <= 90, "--orbit", "an elevation from -90 to 90");
            view.orbit = {v[0], v[1]};
        })->excludes(eye);
        numbers("--camera-up", "X,Y,Z", "The direction that points up in the picture",
                [&](const auto& v) { view.up = direction("--camera-up", v); });
        numbers("--fov", "DEGREES", "The vertical field of view (default 35)", [&](const auto& v) {
            require(v[0] >= 0.01 && v[0] <= 179, "--fov", "0.01 to 179 degrees");
            view.fov = v[0];
        });
        toggle("orthographic", "Use parallel rays", view.orthographic);
        length("--view-height", "The height of an orthographic or 2D view", view.height)->check(positive_number());
        app_.add_option("--camera", view.camera, "Use one of the scene's cameras")->type_name("NAME");
        add_named_option<render::Cutaway>(app_, "--cutaway", view.cutaway,
                                          "Take the roof off: auto (default: indoors, with no --eye), on or off");
        numbers("--clip", "NX,NY,NZ,D", "Remove what is over D along a normal; 0,1,0,2 is all above y = 2",
                [&](const auto& v) { view.clip = {direction("--clip", v), v[3] / axes().units}; });
    }

    void add_stage() {
        render::StageOptions& stage = job.stage;
        app_.option_defaults()->group("Light");
        toggle("ground", "Stand it on a ground that catches shadows", stage.ground);
        toggle("bounce", "Add a bounce of indirect light", stage.bounce);
        numbers("--sun", "X,Y,Z", "The direction to the sun",
                [&](const auto& v) { stage.sun = direction("--sun", v); });
        const auto take_background = [&](const std::string& text) {
            stage.background = parse_color(text.starts_with('#') ? text : '#' + text);
            require(stage.background.has_value(), "--background", "a colour such as 1e2430");
        };
        app_.add_option_function<std::string>("--background", take_background, "Its colour")->type_name("RRGGBB");

        app_.option_defaults()->group("2D");
        toggle("fill", "Fill the shape (default: yes)", stage.fill);
        length("--feather", "Fade the fill over this width", stage.feather);
        length("--outline", "Draw a line this wide along the edge", stage.outline);
        length("--glow", "Draw a glow that reaches this far", stage.glow);
        length("--contours", "Draw bands of distance this wide", stage.contours);
    }

    void add_animation() {
        app_.option_defaults()->group("Animation");
        CLI::Option* frames = app_.add_option("--frames", job.frames,
                                              "Write this many numbered pictures: a scene's duration, or else one turn")
                                  ->check(CLI::Range(1, 100000).description(""))
                                  ->type_name("N");
        app_.add_flag("--turntable", job.turntable, "Also turn a scene that moves")->needs(frames);
        numbers("--time", "SECONDS", "The moment to draw, or to start at", [&](const auto& v) { job.time = v[0]; });
    }

    CLI::App& app_;
    Engine engine_ = Engine::kNone;
};

Status draw(Options& options, std::size_t memory) {
    options.job.volume.memory = memory;
    const render::Summary summary = render::run(options.job, ProgressBar("drawing").callback());
    for (const std::string& warning : summary.warnings) spdlog::warn("{}", warning);
    if (summary.cutaway_height)
        spdlog::info("cut away above a height of {:.4g}; --cutaway off keeps the roof",
                     *summary.cutaway_height * options.axes().units);
    if (const auto& range = summary.depth_range)
        spdlog::info("depths run from {:.7g} (white) to {:.7g} (black)", range->near * options.axes().units,
                     range->far * options.axes().units);
    if (options.json) fmt::print("{}\n", to_json(summary, options.axes()));
    return Status::kDone;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    Tool tool("sdf-raymarch", "Draws a distance field as a PNG picture.", kExamples);
    Options options(tool.app());
    return tool.run(argc, argv, [&] { return draw(options, tool.memory()); });
}
