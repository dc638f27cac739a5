#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "core/files.h"
#include "scene/material.h"

namespace kiln::scene {

using Words = std::vector<std::string_view>;

/// The file that values come from, and the time at which those that change are read.
struct Reading {
    Path file;
    double time = 0;
    double duration = 0;  ///< 0 where the scene states none.
};

/// The numbers that a key accepts.
struct Range {
    double least = -kLargest;
    double most = kLargest;

    static constexpr double kLargest = 1e12;
};

inline constexpr Range kPositive{1 / Range::kLargest};
inline constexpr Range kNotNegative{0};
inline constexpr Range kShare{0, 1};

/// A place in a scene file. Every mistake throws InputError with its JSON path. It must not outlive its parent.
class JsonValue {
public:
    JsonValue(const nlohmann::json& root, const Reading& reading) : json_(&root), reading_(&reading) {}

    [[noreturn]] void fail(std::string_view cause) const;
    /// Fails because `word` is none of `known`, naming the nearest.
    [[noreturn]] void fail_unknown(std::string_view kind, std::string_view word, const Words& known) const;

    bool is_object() const;
    bool is_text() const;
    bool is_list() const;

    /// Checks that this is an object with no other keys than these and "comment".
    void allow(const Words& keys, const Words& more = {}) const;
    Words keys() const;
    std::optional<JsonValue> find(std::string_view key) const;
    JsonValue operator[](std::string_view key) const;
    std::vector<JsonValue> items(std::size_t at_least = 0) const;

    bool flag() const;
    const std::string& text() const;
    /// The index of this text in `words`.
    std::size_t choice(const Words& words) const;

    /// These may change with time. A vector's unused components are 0.
    double number(const Range& range = {}) const;
    double whole_number(const Range& range) const;
    Vec3 vector(int size, const Range& range = {}) const;
    /// Also takes one number for every component.
    Vec3 vector_or_number(int size, const Range& range = {}) const;
    Vec3 direction() const;
    Color color() const;

    double number(std::string_view key, double fallback, const Range& range = {}) const;
    bool flag(std::string_view key, bool fallback) const;

private:
    /// A constant from `read`, or an animation between such constants.
    template <class Read>
    Vec3 animated(const Read& read) const;
    JsonValue child(const nlohmann::json& json, std::string_view key, std::size_t index) const;
    void require(bool condition, std::string_view wanted) const;
    double constant(const Range& range) const;
    Vec3 components(int size, const Range& range) const;
    std::string path() const;

    const nlohmann::json* json_;
    const Reading* reading_;
    const JsonValue* parent_ = nullptr;
    std::string_view key_;
    std::size_t index_ = 0;
};

}  // namespace kiln::scene
