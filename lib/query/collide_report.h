#pragma once

#include <map>
#include <span>
#include <string>

#include "query/collide.h"
#include "query/records.h"

namespace kiln {

/// Gathers records into bodies. Rows that share a path form one, in the place of its first row.
class BodyList {
public:
    /// With `one_path`, rows that name no path form one together.
    BodyList(double radius, bool one_path) : radius_(radius), one_path_(one_path) {}

    /// Throws UsageError for a record with no radius, where there is no default.
    void add(const Records& records);

    /// Hands over the bodies so far. Until `finished`, none from the first path on: it could still grow.
    std::vector<Body> take(bool finished);

private:
    double radius_;  ///< Negative where there is no default.
    bool one_path_;
    std::size_t records_ = 0;
    std::vector<Body> bodies_;
    std::map<std::string, std::size_t, std::less<>> paths_;
};

struct CheckedBody {
    Body body;
    Collision collision;
};

/// Checks bodies on all threads.
std::vector<CheckedBody> collide_all(const Field& field, std::vector<Body> bodies, const CollideOptions& options);

/// Which results fail. Bodies outside the bake or without ground always do, and so does an empty list.
struct Gate {
    bool near = false;
    bool estimate = false;

    bool fails(const Collision& collision) const {
        return collision.verdict > (near ? Verdict::kClear : Verdict::kNear) || (estimate && collision.estimate);
    }
};

/// One readable line for each body. `decimals` is as `length_decimals` gives it.
std::string collision_lines(std::span<const CheckedBody> bodies, int decimals);
std::string collision_json(std::span<const CheckedBody> bodies, const Gate& gate, int decimals);
std::string collision_junit(std::span<const CheckedBody> bodies, const Gate& gate, std::string_view suite,
                            int decimals);

}  // namespace kiln
