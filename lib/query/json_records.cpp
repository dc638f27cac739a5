#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "mesh/readers/text_scanner.h"
#include "query/text_layout.h"
#include "query/text_writer.h"

namespace kiln {
namespace {

using Json = nlohmann::json;

double number_of(const Json& value, std::string_view key) {
    if (!value.is_number()) throw InputError(fmt::format("{} holds {}, not a number", key, value.type_name()));
    return value.get<double>();
}

std::vector<double> numbers_of(const Json& list, std::string_view key) {
    if (!list.is_array()) throw InputError(fmt::format("{} holds {}, not an array", key, list.type_name()));
    std::vector<double> numbers;
    for (const Json& value : list) numbers.push_back(number_of(value, key));
    return numbers;
}

std::string text_of(const Json& value, std::string_view key) {
    if (value.is_structured()) throw InputError(fmt::format("{} holds {}, not text", key, value.type_name()));
    return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Record read_json_record(std::string_view line, RecordKind kind) {
    const Json json = Json::parse(line, nullptr, false);
    if (json.is_discarded()) throw InputError("this is not one whole JSON value; write one record on each line");
    if (json.is_array()) return record_of(numbers_of(json, "the array"), kind);

    Record record;
    std::array<std::optional<double>, TextLayout::kRadius + 1> numbers;
    for (const auto& [key, value] : json.items()) {
        const TextLayout::Role role = role_of(key, kind);
        const bool position = is_keyword(key, "position") || is_keyword(key, "origin");
        if (value.is_null()) continue;
        if (position || is_keyword(key, kind == RecordKind::kRay ? "direction" : "velocity")) {
            const std::vector<double> three = numbers_of(value, key);
            if (three.size() != 3) throw InputError(key + " needs three numbers");
            std::ranges::copy(three, numbers.begin() + (position ? TextLayout::kX : TextLayout::kVectorX));
        } else if (role <= TextLayout::kRadius) {
            numbers[role] = number_of(value, key);
        } else if (role != TextLayout::kIgnored) {
            (role == TextLayout::kName ? record.name : record.path) = text_of(value, key);
        }
    }
    if (!numbers[0] || !numbers[1] || !numbers[2])
        throw InputError(R"(the record needs "x", "y" and "z", or "position")");
    record.point = {*numbers[0], *numbers[1], *numbers[2]};
    if (numbers[3] || numbers[4] || numbers[5]) {
        if (!numbers[3] || !numbers[4] || !numbers[5])
            throw InputError("the direction or velocity needs three numbers");
        record.vector = Vec3(*numbers[3], *numbers[4], *numbers[5]);
    }
    record.radius = numbers[TextLayout::kRadius];
    return record;
}

std::string json_string(std::string_view text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string valid_utf8(std::string_view text) { return Json::parse(json_string(text)).get<std::string>(); }

}  // namespace kiln
