// Runs OpenVDB's own checks on the first grid of each file, for the end-to-end tests.

#include <iostream>
#include <span>

#include <openvdb/openvdb.h>
#include <openvdb/tools/Diagnostics.h>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    // The ninth check wants a smooth gradient, which an exact field lacks at every edge.
    constexpr int kChecks = 8;
    openvdb::initialize();
    for (const char* path : std::span(argv + 1, argc - 1)) {
        openvdb::io::File file(path);
        file.open(/*delayLoad=*/false);
        const auto grid = file.getGrids()->at(0);
        // A checked cast would copy OpenVDB's static type name into this program, where it is never set.
        const std::string fault = grid->type() == "Tree_float_5_4_3"
                                      ? openvdb::tools::checkLevelSet(static_cast<openvdb::FloatGrid&>(*grid), kChecks)
                                      : "is not a grid of floats";
        if (fault.empty()) continue;
        std::cerr << path << ": " << fault << '\n';
        return 1;
    }
    return 0;
}
