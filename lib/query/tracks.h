#pragma once

#include <string>

#include "query/move.h"
#include "query/records.h"

namespace kiln {

enum class TrackFormat { kNone, kCsv, kArray };

struct RunOptions {
    MoveOptions move;
    int steps = 60;
    int every = 1;       ///< Steps between two points of a track. The last step is always one.
    double radius = -1;  ///< Of records that give none, as is `velocity`. Negative where there is no default.
    Vec3 velocity{0};
    bool json = false;
    TrackFormat tracks = TrackFormat::kNone;

    std::size_t track_length() const { return (steps + every - 1) / every + 1; }
};

/// The first line of tracks in CSV.
inline constexpr std::string_view kTrackHeader = "path,time,x,y,z,radius\n";

/// The outcome for a block of records, as it is written.
struct Run {
    std::string lines;
    std::string tracks;  ///< CSV rows, or doubles by particle, time and axis.
    std::size_t stuck = 0;
    std::size_t estimates = 0;  ///< Particles that end where the field is an estimate.
};

/// Moves each record's particle through all steps, on all threads. `first_record` counts those before, for naming.
Run run_particles(const Field& field, const Records& records, std::size_t first_record, const RunOptions& options);

}  // namespace kiln
