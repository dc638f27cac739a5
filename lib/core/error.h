#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace kiln {

/// The exit status of a tool.
enum class Status { kDone = 0, kCheckFailed = 1, kUsage = 2, kBadInput = 3, kMachineFailed = 4 };

/// The library never prints or exits: it throws one of these. A message gives the cause and the way out.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
    Status status() const { return status_; }

private:
    Status status_;
};

/// An option is wrong, or does not go with another.
class UsageError : public Error {
public:
    explicit UsageError(const std::string& message) : Error(Status::kUsage, message) {}
};

/// An input is unusable, or a job is past a limit.
class InputError : public Error {
public:
    explicit InputError(const std::string& message) : Error(Status::kBadInput, message) {}
    InputError(const std::filesystem::path& file, const std::string& message)
        : InputError(file.string() + ": " + message) {}
};

/// The disk, the memory or the GPU failed.
class MachineError : public Error {
public:
    explicit MachineError(const std::string& message) : Error(Status::kMachineFailed, message) {}
    MachineError(const std::filesystem::path& file, const std::string& message)
        : MachineError(file.string() + ": " + message) {}
};

}  // namespace kiln
