#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include <CLI/CLI.hpp>

#include "core/error.h"

namespace kiln {

/// What the four tools share: the common options, the log on standard error, and exit statuses.
class Tool {
public:
    /// `examples` ends the help text.
    Tool(const std::string& name, const std::string& description, const std::string& examples);

    /// The place for the tool's own options. Common options may also follow a subcommand.
    CLI::App& app() { return app_; }

    /// The value of `--memory` in bytes; 0 where it is not given.
    std::size_t memory() const { return memory_; }

    /// Parses the command line, calls `body`, and turns any failure into a message and an exit status.
    int run(int argc, char** argv, const std::function<Status()>& body);

private:
    CLI::App app_;
    bool quiet_ = false;
    bool verbose_ = false;
    int threads_ = 0;
    std::size_t memory_ = 0;
};

/// Accepts a finite number above zero. CLI11's own check lets "nan" through.
CLI::Validator positive_number();

}  // namespace kiln
