#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "formats/engine.h"
#include "mesh/level.h"
#include "query/answers.h"
#include "query/collide.h"
#include "query/tracks.h"

namespace kiln {

/// The command line of sdf-query. Lengths are in the engine's units.
struct QueryRequest {
    std::string field;
    std::vector<std::string> coordinates;
    std::string points;
    std::string output;
    bool json = false;
    bool tricubic = false;
    Engine engine = Engine::kNone;
    std::size_t memory = 0;
    std::vector<std::string> fail_on;
    LevelOptions markers;
    double radius = -1;  ///< Negative where it is not given.

    AnswerOptions answers;

    CollideOptions collide;
    std::optional<double> step;
    bool needs_ground = false;
    bool one_path = false;
    std::string junit;

    RunOptions run;
    std::string velocity;
    std::string gravity;
    std::string tracks;
};

/// `point` and `ray`.
Status answer_records(const QueryRequest& request, RecordKind kind);
Status check_collisions(const QueryRequest& request);
Status move_particles(const QueryRequest& request);

}  // namespace kiln
