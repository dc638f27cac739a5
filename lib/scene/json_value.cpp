#include "scene/json_value.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "scene/stage.h"

namespace kiln::scene {
namespace {

/// Longer words are cut in messages and comparisons.
constexpr std::size_t kLongestWord = 80;

/// Edits between two words, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
            diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)}));
        }
    }
    return row.back();
}

/// What other programs call some of our keys.
std::string_view own_word_for(std::string_view word) {
    constexpr std::array<std::array<std::string_view, 2>, 14> kSynonyms{{{"position", "move"},
                                                                         {"translate", "move"},
                                                                         {"translation", "move"},
                                                                         {"center", "move"},
                                                                         {"centre", "move"},
                                                                         {"rotate", "turn"},
                                                                         {"rotation", "turn"},
                                                                         {"children", "shapes"},
                                                                         {"child", "shape"},
                                                                         {"path", "file"},
                                                                         {"cube", "box"},
                                                                         {"difference", "subtraction"},
                                                                         {"ring", "shell"},
                                                                         {"smooth_union", "union"}}};
    const auto* found = std::ranges::find(kSynonyms, word, [](const auto& pair) { return pair[0]; });
    return found == kSynonyms.end() ? word : (*found)[1];
}

bool has(const Words& words, std::string_view word) { return std::ranges::contains(words, word); }

}  // namespace

std::string JsonValue::path() const {
    if (parent_ == nullptr) return "$";
    return parent_->path() +
           (parent_->is_list() ? fmt::format("[{}]", index_) : fmt::format(".{}", key_.substr(0, kLongestWord)));
}

void JsonValue::fail(std::string_view cause) const {
    constexpr std::size_t kShownAtEachEnd = 120;
    std::string place = path();
    if (place.size() > 3 * kShownAtEachEnd) place.replace(kShownAtEachEnd, place.size() - 2 * kShownAtEachEnd, " ... ");
    throw InputError(reading_->file, fmt::format("{}: {}", place, cause));
}

void JsonValue::fail_unknown(std::string_view kind, std::string_view word, const Words& known) const {
    constexpr std::size_t kMostListed = 32;
    word = word.substr(0, kLongestWord);
    if (known.empty()) fail(fmt::format("unknown {} \"{}\"; the scene defines none", kind, word));
    const std::string_view meant = has(known, own_word_for(word)) ? own_word_for(word) : word;
    const std::string_view nearest = *std::ranges::min_element(
        known, {}, [&](std::string_view other) { return edit_distance(meant, other.substr(0, kLongestWord)); });
    fail(fmt::format("unknown {} \"{}\"; did you mean \"{}\"?{}", kind, word, nearest,
                     known.size() > kMostListed ? "" : fmt::format(" Valid here: {}", fmt::join(known, ", "))));
}

void JsonValue::require(bool condition, std::string_view wanted) const {
    if (condition) return;
    fail(fmt::format("needs {}, not {}", wanted,
                     is_list()     ? fmt::format("a list of {}", json_->size())
                     : is_object() ? "an object"
                                   : json_->dump().substr(0, kLongestWord)));
}

bool JsonValue::is_object() const { return json_->is_object(); }
bool JsonValue::is_text() const { return json_->is_string(); }
bool JsonValue::is_list() const { return json_->is_array(); }

JsonValue JsonValue::child(const nlohmann::json& json, std::string_view key, std::size_t index) const {
    JsonValue value(json, *reading_);
    value.parent_ = this;
    value.key_ = key;
    value.index_ = index;
    return value;
}

Words JsonValue::keys() const {
    require(is_object(), "an object");
    Words words;
    for (auto entry = json_->begin(); entry != json_->end(); ++entry) words.push_back(entry.key());
    return words;
}

void JsonValue::allow(const Words& known, const Words& more) const {
    for (const std::string_view key : keys()) {
        if (has(known, key) || has(more, key) || key == "comment") continue;
        Words all = known;
        all.insert(all.end(), more.begin(), more.end());
        (*this)[key].fail_unknown("key", key, all);
    }
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
    require(is_object(), "an object");
    const auto found = json_->find(key);
    if (found == json_->end()) return {};
    return child(*found, found.key(), 0);
}

JsonValue JsonValue::operator[](std::string_view key) const {
    const std::optional<JsonValue> value = find(key);
    if (!value) fail(fmt::format("needs the key \"{}\"", key));
    return *value;
}

std::vector<JsonValue> JsonValue::items(std::size_t at_least) const {
    require(is_list(), "a list");
    if (json_->size() < at_least) require(false, fmt::format("a list of at least {}", at_least));
    std::vector<JsonValue> values;
    values.reserve(json_->size());
    for (const nlohmann::json& item : *json_) values.push_back(child(item, {}, values.size()));
    return values;
}

bool JsonValue::flag() const {
    require(json_->is_boolean(), "true or false");
    return json_->get<bool>();
}

const std::string& JsonValue::text() const {
    require(is_text(), "text");
    return json_->get_ref<const std::string&>();
}

std::size_t JsonValue::choice(const Words& words) const {
    const auto found = std::ranges::find(words, text());
    if (found == words.end()) fail_unknown("value", text(), words);
    return found - words.begin();
}

double JsonValue::constant(const Range& range) const {
    require(json_->is_number(), "a number");
    const auto value = json_->get<double>();
    if (value < range.least || value > range.most)
        require(false, fmt::format("a number from {:g} to {:g}", range.least, range.most));
    return value;
}

template <class Read>
Vec3 JsonValue::animated(const Read& read) const {
    if (!is_object()) return read(*this);
    allow({"keys", "from", "to", "period", "ease"});
    if (reading_->duration == 0) fail("changes with time, so the scene needs a \"duration\" in seconds");
    const std::optional<JsonValue> ease = find("ease");
    const auto between = [&](const Vec3& from, const Vec3& to, double share, bool smooth) {
        if (ease) smooth = ease->choice({"linear", "smooth"}) == 1;
        share = std::clamp(share, 0.0, 1.0);
        return glm::clamp(glm::mix(from, to, smooth ? glm::smoothstep(0.0, 1.0, share) : share), glm::min(from, to),
                          glm::max(from, to));
    };
    if (const std::optional<JsonValue> list = find("keys")) {
        allow({"keys", "ease"});
        Vec3 value(0);
        double before = -kInfinity;
        for (const JsonValue& key : list->items(1)) {
            const std::vector<JsonValue> pair = key.items();
            key.require(pair.size() == 2, "a time and a value");
            const double time = pair[0].constant({});
            pair[0].require(time > before, "a later time than the key before");
            const Vec3 next = read(pair[1]);
            value =
                before == -kInfinity ? next : between(value, next, (reading_->time - before) / (time - before), false);
            before = time;
        }
        return value;
    }
    const Vec3 from = read((*this)["from"]);
    const Vec3 to = read((*this)["to"]);
    const std::optional<JsonValue> period = find("period");
    if (!period) return between(from, to, reading_->time / reading_->duration, false);
    const double cycles = reading_->time / period->constant(kPositive);
    return between(from, to, 2 * std::abs(cycles - std::round(cycles)), true);
}

double JsonValue::number(const Range& range) const {
    return animated([&](const JsonValue& value) { return Vec3(value.constant(range)); }).x;
}

double JsonValue::whole_number(const Range& range) const {
    const double value = number(range);
    require(is_object() || value == std::floor(value), "a whole number");
    return std::round(value);
}

Vec3 JsonValue::components(int size, const Range& range) const {
    require(is_list() && std::cmp_equal(json_->size(), size),
            size == 2 ? "a list of 2 numbers" : "a list of 3 numbers");
    Vec3 result(0);
    for (int axis = 0; axis < size; ++axis) result[axis] = child((*json_)[axis], {}, axis).number(range);
    return result;
}

Vec3 JsonValue::vector(int size, const Range& range) const {
    return animated([&](const JsonValue& value) { return value.components(size, range); });
}

Vec3 JsonValue::vector_or_number(int size, const Range& range) const {
    return animated([&](const JsonValue& value) {
        return value.is_list() ? value.components(size, range) : value.constant(range) * Vec3(1, 1, size - 2);
    });
}

Vec3 JsonValue::direction() const {
    const Vec3 value = vector(3);
    if (max_component(glm::abs(value)) < kPositive.least) fail("needs a direction, not zeros");
    return glm::normalize(value);
}

Color JsonValue::color() const {
    return animated([&](const JsonValue& value) {
        if (value.is_list()) return value.components(3, kShare);
        const std::optional<Color> color = value.is_text() ? parse_color(value.text()) : std::nullopt;
        value.require(color.has_value(), "a colour such as \"#ff8800\" or [1, 0.25, 0]");
        return Vec3(*color);
    });
}

double JsonValue::number(std::string_view key, double fallback, const Range& range) const {
    const std::optional<JsonValue> value = find(key);
    return value ? value->number(range) : fallback;
}

bool JsonValue::flag(std::string_view key, bool fallback) const {
    const std::optional<JsonValue> value = find(key);
    return value ? value->flag() : fallback;
}

}  // namespace kiln::scene
