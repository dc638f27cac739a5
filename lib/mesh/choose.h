#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/asset.h"
#include "mesh/level.h"

namespace kiln {

/// Whether Unreal's or Godot's naming marks an object as a collider.
bool is_collider_name(std::string_view name);

/// Applies the options that choose objects to one file after another.
class Chooser {
public:
    explicit Chooser(const LevelOptions& options);

    /// Whether each of `nodes` is chosen.
    std::vector<bool> choose(std::span<const AssetNode> nodes);

    /// A warning for each glob or tag that has matched nothing so far.
    std::vector<std::string> unmatched() const;

    /// Says that the options left nothing, and lists the objects and tags that exist.
    std::string explain_nothing_left() const;

private:
    struct Pattern {
        std::string_view option;
        std::string text;
        bool matched = false;
    };

    std::vector<Pattern> patterns_;
    bool collision_only_;
    bool chooses_all_;
    std::vector<std::string> names_seen_;
    std::vector<std::string> tags_seen_;
};

}  // namespace kiln
