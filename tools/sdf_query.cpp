#include <fmt/core.h>

#include "cli/level_options.h"
#include "cli/named_option.h"
#include "cli/query_commands.h"
#include "cli/tool.h"

namespace {

using namespace kiln;

constexpr int kMaxSteps = 10'000'000;

constexpr const char* kPointExamples = R"(  sdf-query point level 4 1.5 -2
  sdf-query point level --points in.npy -o out.npy
)";
constexpr const char* kRayExamples = R"(  sdf-query ray level 4 10 -2 0 -1 0
  sdf-query ray level --radius 0.3 --json < shots.csv
)";
constexpr const char* kCollideExamples =
    R"(  sdf-query collide level --points level.glb --include 'Spawn*' --radius 0.4 --height 1.8 --ground --fail-on hit
  sdf-query collide level --points patrols.csv --radius 0.4 --buffer 0.2 --junit report.xml
)";
constexpr const char* kMoveExamples =
    R"(  sdf-query move level 4 3 -2 --radius 0.2 --gravity 9.81 --response bounce --steps 300 --tracks tracks.csv
)";

CLI::Validator number_between(double low, double high) {
    return {[=](const std::string& text) {
                double value = 0;
                const bool good = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
                return good ? std::string() : fmt::format("needs a number from {:g} to {:g}, not {}", low, high, text);
            },
            ""};
}

template <class Value>
CLI::Option* add_length(CLI::App& command, const std::string& name, Value& value, const std::string& help) {
    return command.add_option(name, value, help)->check(number_between(0, kMaxCoordinate))->type_name("LENGTH");
}

CLI::App& add_command(CLI::App& app, QueryRequest& request, const std::string& name, const std::string& description,
                      const std::string& examples, const std::vector<std::string>& gates) {
    CLI::App& command = *app.add_subcommand(name, description);
    command.footer("Common options are listed by sdf-query --help.\n\nExamples:\n" + examples);
    command.add_option("FIELD", request.field, "A bake's folder or manifest, a volume, or a scene")
        ->required()
        ->type_name("");
    auto* typed =
        command.add_option("RECORD", request.coordinates, "One record; without it, records are read")->type_name("");
    command
        .add_option("--points", request.points, "Read text, JSON Lines, .npy or a level's markers, not standard input")
        ->type_name("FILE")
        ->excludes(typed);
    command.add_option("-o,--output", request.output, "Write to a file, not standard output")->type_name("FILE");
    command.add_flag("--json", request.json, name == "collide" ? "Write one JSON report" : "Write JSON Lines");
    command.add_option("--fail-on", request.fail_on, "Exit with status 1 on such a result")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(CLI::IsMember(gates, CLI::ignore_case))
        ->type_name("");
    add_named_option<Engine>(command, "--engine", request.engine, "Take and give that engine's axes and units")
        ->type_name("{unity,unreal,godot}");
    command.add_flag("--tricubic", request.tricubic, "Interpolate with cubics, which follow curved surfaces closer");
    if (name != "point") add_length(command, "--radius", request.radius, "Of the sphere, where a record gives none");
    if (name != "ray") add_level_options(command, request.markers);
    return command;
}

void add_answer_options(CLI::App& command, AnswerOptions& options) {
    command
        .add_option_function<std::vector<std::string>>(
            "--fields",
            [&options](const std::vector<std::string>& names) {
                for (const std::string& name : names) options.columns.push_back(*named<Column>(name));
            },
            "The columns to write, separated by commas")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(CLI::IsMember(names_of<Column>(), CLI::ignore_case))
        ->type_name("");
    add_length(command, "--normal-step", options.normal_step, "Smooth normals over this far to each side");
}

void add_collide_options(CLI::App& command, QueryRequest& request) {
    add_length(command, "--height", request.collide.height, "Stand a capsule of this height on each point");
    add_length(command, "--step", request.step, "Ignore what is lower than this (default: height / 6, or a voxel)");
    add_length(command, "--buffer", request.collide.buffer, "Less clearance than this is 'near'");
    command.add_flag("--ground", request.needs_ground, "Require a surface under each point and along each path");
    add_length(command, "--max-drop", request.collide.ground,
               "Require ground within this (default: the body's height)");
    command.add_flag("--path", request.one_path, "Take the records as one path");
    command.add_option("--junit", request.junit, "Also write a JUnit XML report")->type_name("FILE");
}

void add_move_options(CLI::App& command, QueryRequest& request) {
    MoveOptions& move = request.run.move;
    add_named_option<Response>(command, "--response", move.response, "What a contact does (default: slide)")
        ->type_name("{slide,bounce,stop}");
    command.add_option("--velocity", request.velocity, "At the start, where a record gives none")->type_name("X,Y,Z");
    command.add_option("--gravity", request.gravity, "A strength downwards, or a vector (default: none)")
        ->type_name("G|X,Y,Z");
    command.add_option("--restitution", move.restitution, "The share of speed that a bounce gives back (default: 0.5)")
        ->check(number_between(0, 1))
        ->type_name("E");
    command.add_option("--friction", move.friction, "Coulomb's coefficient (default: 0)")
        ->check(number_between(0, 1000))
        ->type_name("MU");
    command.add_option("--dt", move.time_step, "Seconds in a step (default: 1/60)")
        ->check(number_between(1e-9, 1e6))
        ->type_name("S");
    command.add_option("--steps", request.run.steps, "Steps to take (default: 60)")
        ->check(number_between(0, kMaxSteps))
        ->type_name("N");
    command.add_option("--tracks", request.tracks, "Write the tracks as CSV or .npy")->type_name("FILE");
    command.add_option("--every", request.run.every, "Steps between the points of a track (default: 1)")
        ->check(number_between(1, kMaxSteps))
        ->type_name("N");
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
    Tool tool("sdf-query", "Answers distance, ray and collision queries on a signed distance field.",
              std::string(kPointExamples) + kRayExamples + kCollideExamples + kMoveExamples);
    QueryRequest request;
    CLI::App& app = *tool.app().require_subcommand(1);
    CLI::App& point = add_command(app, request, "point", "Distance and normal at X Y Z", kPointExamples, {"estimate"});
    add_answer_options(point, request.answers);
    CLI::App& ray =
        add_command(app, request, "ray", "First contact from OX OY OZ along DX DY DZ", kRayExamples, {"estimate"});
    add_answer_options(ray, request.answers);
    add_length(ray, "--max-distance", request.answers.reach, "Miss beyond this");
    CLI::App& collide = add_command(app, request, "collide", "Check spheres, capsules and paths at X Y Z",
                                    kCollideExamples, {"near", "hit", "estimate"});
    add_collide_options(collide, request);
    add_move_options(add_command(app, request, "move", "Move spheres from X Y Z, with or without VX VY VZ",
                                 kMoveExamples, {"stuck", "estimate"}),
                     request);

    // CLI11 would take a number such as -.5 for an option.
    std::vector<std::string> words(argv, argv + argc);
    for (int i = 0; i < argc; ++i)
        if (words[i].starts_with("-.")) argv[i] = words[i].insert(1, "0").data();

    return tool.run(argc, argv, [&] {
        request.memory = tool.memory();
        if (point.parsed() || ray.parsed())
            return answer_records(request, ray.parsed() ? RecordKind::kRay : RecordKind::kPoint);
        return collide.parsed() ? check_collisions(request) : move_particles(request);
    });
}
