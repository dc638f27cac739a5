#include "query/collide_report.h"

#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/names.h"
#include "query/text_writer.h"

namespace kiln {
namespace {

/// The result in words, without the verdict and the name.
std::string describe(const CheckedBody& checked, int decimals) {
    const Collision& found = checked.collision;
    LineWriter line(LineWriter::Style::kWords, std::max(decimals - 2, 0));
    const auto say = [&](std::string_view words) { line.word("", words); };
    const auto say_vector = [&](std::string_view words, const Vec3& value) {
        say(words);
        line.vector("", value);
    };
    if (found.verdict == Verdict::kOutside || found.verdict == Verdict::kNoGround) {
        say_vector(found.verdict == Verdict::kOutside ? "is beyond the bake at" : "has nothing under it at",
                   found.position);
    } else {
        say(found.clearance < 0 ? "depth" : "clearance");
        line.length("", std::abs(found.clearance));
        if (found.verdict == Verdict::kHit && found.clearance >= 0) say("(within the field's error)");
        if (found.estimate) say("(estimate)");
        say_vector(" contact", found.contact);
        say(" normal");
        for (int axis = 0; axis < 3; ++axis) line.number("", found.normal[axis], 2);
        if (found.verdict == Verdict::kHit) say_vector(" push", found.push);
    }
    if (checked.body.points.size() > 1) say(fmt::format(" leg {}", found.leg + 1));
    return line.take();
}

std::string xml_text(std::string_view text) {
    std::string escaped;
    for (const char letter : valid_utf8(text)) {
        const bool markup = letter == '&' || letter == '<' || letter == '>' || letter == '"';
        // XML cannot hold most control characters at all, nor U+FFFE and U+FFFF.
        escaped += markup ? fmt::format("&#{};", int{letter})
                          : std::string(1, static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
        if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
    }
    return escaped;
}

std::size_t count_failures(std::span<const CheckedBody> bodies, const Gate& gate) {
    return std::ranges::count_if(bodies, [&](const CheckedBody& checked) { return gate.fails(checked.collision); });
}

}  // namespace

void BodyList::add(const Records& records) {
    for (std::size_t i = 0; i < records.size(); ++i) {
        const double radius = records.radius(i, radius_);
        ++records_;
        if (radius < 0) throw UsageError(fmt::format("record {} has no radius; give --radius", records_));
        const std::string_view path = records.path(i).empty() && one_path_ ? "path" : records.path(i);
        const std::size_t index = path.empty() ? bodies_.size() : paths_.emplace(path, bodies_.size()).first->second;
        if (index == bodies_.size()) {
            const std::string_view name = path.empty() ? records.name(i) : path;
            bodies_.emplace_back().name = name.empty() ? std::to_string(records_) : name;
        }
        bodies_[index].points.push_back(records.points[i]);
        bodies_[index].radii.push_back(radius);
    }
}

std::vector<Body> BodyList::take(bool finished) {
    return finished || paths_.empty() ? std::exchange(bodies_, {}) : std::vector<Body>();
}

std::vector<CheckedBody> collide_all(const Field& field, std::vector<Body> bodies, const CollideOptions& options) {
    std::vector<CheckedBody> checked(bodies.size());
    parallel_each(bodies.size(), 1, [&](std::size_t i) {
        checked[i].collision = collide(field, bodies[i], options);
        checked[i].body = std::move(bodies[i]);
    });
    return checked;
}

std::string collision_lines(std::span<const CheckedBody> bodies, int decimals) {
    LineWriter line(LineWriter::Style::kWords, decimals);
    for (const CheckedBody& checked : bodies) {
        line.word("", fmt::format("{:5}", spelled(checked.collision.verdict)));
        line.text("", checked.body.name);
        line.word("", " " + describe(checked, decimals));
        line.end_line();
    }
    return line.take();
}

std::string collision_json(std::span<const CheckedBody> bodies, const Gate& gate, int decimals) {
    const std::size_t failures = count_failures(bodies, gate);
    std::string report =
        fmt::format(R"({{"passed":{},"failures":{},"counts":{{)", failures == 0 && !bodies.empty(), failures);
    for (const std::string& verdict : names_of<Verdict>()) {
        const auto count = std::ranges::count(bodies, *named<Verdict>(verdict),
                                              [](const CheckedBody& checked) { return checked.collision.verdict; });
        report += fmt::format(R"("{}":{},)", verdict, count);
    }
    report.back() = '}';
    report += R"(,"results":[)";
    LineWriter line(LineWriter::Style::kJson, decimals);
    for (const auto& [body, found] : bodies) {
        line.text("name", body.name);
        line.text("status", spelled(found.verdict));
        line.flag("failed", gate.fails(found));
        line.length("clearance", found.clearance);
        line.length("depth", std::max(0.0, -found.clearance));
        line.length("assured_clearance", found.assured);
        line.vector("position", found.position);
        line.vector("contact", found.contact);
        line.unit("normal", found.normal);
        line.vector("push", found.push);
        line.flag("estimate", found.estimate);
        if (body.points.size() > 1) {
            line.word("leg", std::to_string(found.leg + 1));
            line.open_list("track");
            for (const Vec3& point : body.points) line.vector("", point);
            line.close_list();
        }
        line.end_line();
        report += &body == &bodies.front().body ? "\n" : ",\n";
        report += line.take();
        report.pop_back();
    }
    return report + "\n]}\n";
}

std::string collision_junit(std::span<const CheckedBody> bodies, const Gate& gate, std::string_view suite,
                            int decimals) {
    const std::string suite_name = xml_text(suite);
    const auto test_case = [&](std::string_view name, bool failed, std::string_view type, const std::string& text) {
        const std::string inner = failed ? fmt::format(R"(<failure type="{0}" message="{0}: {1}"/>)", type, text)
                                         : fmt::format("<system-out>{}: {}</system-out>", type, text);
        return fmt::format(R"(    <testcase classname="{}" name="{}">{}</testcase>)", suite_name, xml_text(name),
                           inner) +
               '\n';
    };
    std::string cases = bodies.empty() ? test_case("records", true, "empty", "there is nothing to check") : "";
    for (const CheckedBody& checked : bodies)
        cases += test_case(checked.body.name, gate.fails(checked.collision), spelled(checked.collision.verdict),
                           xml_text(describe(checked, decimals)));
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="0">
{}  </testsuite>
</testsuites>
)",
                       suite_name, std::max<std::size_t>(bodies.size(), 1),
                       bodies.empty() ? 1 : count_failures(bodies, gate), cases);
}

}  // namespace kiln
