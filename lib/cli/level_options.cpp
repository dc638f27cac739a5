#include "cli/level_options.h"

#include "cli/tool.h"

namespace kiln {

void add_level_options(CLI::App& app, LevelOptions& options) {
    const std::string group = "Reading meshes";
    const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* type, const char* help) {
        // One value for each use, so that a file name may follow.
        app.add_option(name, values, help)->allow_extra_args(false)->type_name(type)->group(group);
    };
    add_list("--include", options.include, "GLOB", "Take only objects with this name, and their children; repeatable");
    add_list("--exclude", options.exclude, "GLOB", "Leave out objects with this name, and their children; repeatable");
    add_list("--tag", options.tags, "TAG", "Take objects with this in a 'tag' or 'tags' property; repeatable");
    app.add_flag("--collision-only", options.collision_only, "Take only colliders, by Unreal's and Godot's naming")
        ->group(group);
    app.add_option_function<double>(
           "--scale", [&options](double scale) { options.scale = scale; },
           "World units per file unit, in place of the file's own")
        ->check(positive_number())
        ->type_name("S")
        ->group(group);
    app.add_option_function<std::string>(
           "--up", [&options](const std::string& axis) { options.up = axis == "z" ? UpAxis::kZ : UpAxis::kY; },
           "The file's up axis, in place of the file's own")
        ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case).description(""))
        ->type_name("y|z")
        ->group(group);
    app.add_flag("--flip", options.flip, "Turn every face over, so that a room becomes a solid")->group(group);
}

}  // namespace kiln
