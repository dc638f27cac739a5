#include "mesh/choose.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

namespace kiln {
namespace {

constexpr std::size_t kMostListed = 40;

/// Godot ignores case and a trailing number, and takes `-suffix` or `_suffix` at the end or `$suffix` anywhere.
bool has_godot_suffix(std::string_view name, std::initializer_list<std::string> suffixes) {
    std::string text(name.substr(0, name.find_last_not_of("0123456789 ._") + 1));
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return std::ranges::any_of(suffixes, [&](const std::string& suffix) {
        return text.ends_with("-" + suffix) || text.ends_with("_" + suffix) || text.contains("$" + suffix);
    });
}

/// Keeps one more than is listed, to know that there are more.
void note(const std::string& text, std::vector<std::string>& seen) {
    if (!text.empty() && seen.size() <= kMostListed && !std::ranges::contains(seen, text)) seen.push_back(text);
}

std::string listed(std::span<const std::string> texts) {
    return fmt::format("{}{}", fmt::join(texts.first(std::min(texts.size(), kMostListed)), ", "),
                       texts.size() > kMostListed ? " and more (sdf-inspect --json lists all)" : "");
}

}  // namespace

bool is_collider_name(std::string_view name) {
    constexpr std::string_view kUnrealPrefixes[] = {"UCX_", "UBX_", "USP_", "UCP_", "MCDCX_"};
    return std::ranges::any_of(kUnrealPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
           has_godot_suffix(name, {"col", "convcol", "colonly", "convcolonly"});
}

Chooser::Chooser(const LevelOptions& options)
    : collision_only_(options.collision_only), chooses_all_(options.include.empty() && options.tags.empty()) {
    for (const std::string& glob : options.include) patterns_.push_back({"--include", glob});
    for (const std::string& tag : options.tags) patterns_.push_back({"--tag", tag});
    for (const std::string& glob : options.exclude) patterns_.push_back({"--exclude", glob});
}

std::vector<bool> Chooser::choose(std::span<const AssetNode> nodes) {
    struct State {
        bool included, excluded, collider;
    };
    std::vector<State> states;
    std::vector<bool> chosen;
    for (const AssetNode& node : nodes) {
        State state = node.parent == AssetNode::kNoParent ? State{chooses_all_, false, false} : states[node.parent];
        for (Pattern& pattern : patterns_) {
            // A name such as "Wall[2]" also matches itself.
            const bool matches =
                pattern.option == "--tag"
                    ? std::ranges::contains(node.tags, pattern.text)
                    : node.name == pattern.text || ::fnmatch(pattern.text.c_str(), node.name.c_str(), 0) == 0;
            if (!matches) continue;
            pattern.matched = true;
            (pattern.option == "--exclude" ? state.excluded : state.included) = true;
        }
        // Engines mark single nodes. An unnamed child is where glTF optimizers move a node's mesh.
        if (collision_only_ && !node.name.empty()) {
            state.collider = is_collider_name(node.name);
            state.excluded = state.excluded || has_godot_suffix(node.name, {"noimp"});
        }
        states.push_back(state);
        chosen.push_back(state.included && !state.excluded && (state.collider || !collision_only_));
        note(node.name, names_seen_);
        for (const std::string& tag : node.tags) note(tag, tags_seen_);
    }
    return chosen;
}

std::vector<std::string> Chooser::unmatched() const {
    std::vector<std::string> warnings;
    for (const Pattern& pattern : patterns_)
        if (!pattern.matched)
            warnings.push_back(fmt::format("{} '{}' matches no object", pattern.option, pattern.text));
    return warnings;
}

std::string Chooser::explain_nothing_left() const {
    std::string options = collision_only_ ? " --collision-only (names such as UCX_Wall or Wall-col)" : "";
    for (const Pattern& pattern : patterns_) options += fmt::format(" {} '{}'", pattern.option, pattern.text);
    return fmt::format("nothing is left after{}; {}{}", options,
                       names_seen_.empty() ? "no object has a name" : "the objects are " + listed(names_seen_),
                       tags_seen_.empty() ? "" : "; the tags are " + listed(tags_seen_));
}

}  // namespace kiln
