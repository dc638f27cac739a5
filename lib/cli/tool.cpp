#include "cli/tool.h"

#include <malloc.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <system_error>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <tbb/global_control.h>

namespace kiln {
namespace {

constexpr int kMaxThreads = 4096;

void start_log(const std::string& tool) {
    const char* no_color = std::getenv("NO_COLOR");
    const bool plain = no_color != nullptr && *no_color != '\0';
    spdlog::set_default_logger(
        spdlog::stderr_color_mt(tool, plain ? spdlog::color_mode::never : spdlog::color_mode::automatic));
    spdlog::set_pattern("%n: %^%l%$: %v");
}

/// A fresh page costs far more than reusing one, and the stages of a job free and allocate arrays of like sizes.
void keep_freed_memory() {
#ifdef __GLIBC__
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

int fail(Status status, const std::string& message) {
    spdlog::error("{}", message);
    return static_cast<int>(status);
}

}  // namespace

Tool::Tool(const std::string& name, const std::string& description, const std::string& examples)
    : app_(description, name) {
    const std::string group = "Common options";
    app_.fallthrough();
    app_.footer("Examples:\n" + examples);
    app_.get_formatter()->column_width(34);
    app_.set_version_flag("--version", name + " " SDFKILN_VERSION)->group(group);
    app_.set_config("--config", "", "Read options from a TOML file; the command line wins")->group(group);
    app_.allow_config_extras(CLI::config_extras_mode::error);
    app_.add_flag("-q,--quiet", quiet_, "Print only errors on standard error")->group(group);
    app_.add_flag("-v,--verbose", verbose_, "Also print stages and their times")->group(group);
    app_.add_option("--threads", threads_, "Threads to use (default: all cores)")
        ->check(CLI::Range(1, kMaxThreads).description(""))
        ->type_name("N")
        ->group(group);
    app_.add_option("--memory", memory_, "Memory to stay within, such as 200M or 4G")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE")
        ->group(group);
}

int Tool::run(int argc, char** argv, const std::function<Status()>& body) {
    start_log(app_.get_name());
    // A file-size limit must fail the write, so that the job can clean up.
    std::signal(SIGXFSZ, SIG_IGN);
    keep_freed_memory();
    try {
        app_.parse(argc, argv);
        spdlog::set_level(quiet_ ? spdlog::level::err : verbose_ ? spdlog::level::debug : spdlog::level::info);
        std::optional<tbb::global_control> thread_limit;
        if (threads_ > 0) thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads_);
        const Status status = body();
        if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && errno != EPIPE)
            throw MachineError("cannot write to standard output: " + std::generic_category().message(errno));
        return static_cast<int>(status);
    } catch (const CLI::Success& request) {
        return app_.exit(request);
    } catch (const CLI::ParseError& error) {
        return fail(Status::kUsage, std::string(error.what()) + "; see --help");
    } catch (const Error& error) {
        return fail(error.status(), error.what());
    } catch (const std::bad_alloc&) {
        return fail(Status::kMachineFailed, "out of memory; try a smaller job or fewer --threads");
    } catch (const std::exception& error) {
        return fail(Status::kMachineFailed, error.what());
    }
}

CLI::Validator positive_number() {
    return {[](const std::string& text) {
                double value = 0;
                const bool good = CLI::detail::lexical_cast(text, value) && std::isfinite(value) && value > 0;
                return good ? std::string() : "needs a number above zero, not " + text;
            },
            ""};
}

}  // namespace kiln
