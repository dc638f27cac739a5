// Assimp aborts, hangs or exhausts memory on some broken files, so it runs in a child that sends back what it read.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <type_traits>

#include <fmt/core.h>

#include "core/error.h"
#include "core/module.h"
#include "mesh/polygons.h"
#include "mesh/readers/readers.h"

namespace kiln {
namespace {

struct Limits {
    rlim_t seconds;
    rlim_t bytes;
};

/// Several times what the slowest and the most compressed formats need.
Limits limits_for(std::size_t file_size) { return {8 + file_size / 250'000, (rlim_t{1} << 30) + 400 * file_size}; }

/// One end of the pipe. The same `transfer` calls send on one side and receive on the other.
class Channel {
public:
    struct Closed : std::exception {};

    Channel(int descriptor, bool sending)
        : stream_(::fdopen(descriptor, sending ? "w" : "r"), std::fclose), sending_(sending) {
        if (!stream_) throw std::bad_alloc();
    }

    template <class... Values>
    void transfer(Values&... values) {
        (transfer_one(values), ...);
    }

private:
    template <class Value>
    void transfer_one(Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            transfer_bytes(&value, sizeof value);
        } else {
            std::size_t size = value.size();
            transfer_one(size);
            value.resize(size);
            if constexpr (std::is_trivially_copyable_v<typename Value::value_type>)
                transfer_bytes(value.data(), size * sizeof value[0]);
            else
                for (auto& item : value) transfer_one(item);
        }
    }
    void transfer_one(Mesh& mesh) { transfer(mesh.vertices, mesh.faces); }
    void transfer_one(AssetNode& node) { transfer(node.name, node.tags, node.parent, node.transform, node.meshes); }
    void transfer_one(Asset& asset) { transfer(asset.meshes, asset.nodes, asset.unit, asset.axes, asset.warnings); }

    void transfer_bytes(void* data, std::size_t size) {
        if (size == 0) return;
        if ((sending_ ? std::fwrite(data, size, 1, stream_.get()) : std::fread(data, size, 1, stream_.get())) != 1)
            throw Closed();
    }

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
    bool sending_;
};

struct Reply {
    Status status = Status::kDone;
    std::string message;
    Asset asset;
};

void lower_limit(int resource, rlim_t value) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, value);
    ::setrlimit(resource, &limit);
}

void confine(const Limits& limits) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int nowhere = ::open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
    for (const int signal : {SIGABRT, SIGSEGV, SIGALRM, SIGXCPU}) std::signal(signal, SIG_DFL);
    // The child starts with all of its parent's address space.
    rlim_t pages = 0;
    if (std::FILE* sizes = std::fopen("/proc/self/statm", "r")) {
        if (std::fscanf(sizes, "%lu", &pages) == 1)  // NOLINT(*-unchecked-string-to-number-conversion)
            lower_limit(RLIMIT_AS, pages * ::getpagesize() + limits.bytes);
        std::fclose(sizes);
    }
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, limits.seconds);
    // For a wait that uses no processor time; long enough for a busy machine.
    ::alarm(20 * limits.seconds);
}

[[noreturn]] void run_child(const Path& file, const Limits& limits, int descriptor) try {
    confine(limits);
    Reply reply;
    try {
        module_function<ReadAssimp>("assimp", "kiln_read_assimp")(file, reply.asset);
    } catch (const Error& error) {
        reply = {error.status(), error.what(), {}};
    }
    Channel(descriptor, true).transfer(reply.status, reply.message, reply.asset);
    ::_exit(0);
} catch (...) {
    // The child must never unwind into its parent's code.
    ::_exit(1);
}

/// What a child sends is only as sound as its memory was.
void check_structure(const Asset& asset) {
    for (const Mesh& mesh : asset.meshes) check_indices(mesh.faces, mesh.vertices.size());
    for (std::size_t i = 0; i < asset.nodes.size(); ++i) {
        const AssetNode& node = asset.nodes[i];
        if ((node.parent >= i && node.parent != AssetNode::kNoParent) ||
            std::ranges::any_of(node.meshes, [&](std::uint32_t mesh) { return mesh >= asset.meshes.size(); }))
            throw InputError("a node refers to something that does not exist; export the file again");
    }
}

}  // namespace

Asset read_with_assimp(const Path& file, std::size_t file_size) {
    const Limits limits = limits_for(file_size);
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    Reply reply;
    bool complete = true;
    pid_t child = 0;
    {
        Channel channel(ends[0], false);
        child = ::fork();
        if (child == 0) run_child(file, limits, ends[1]);
        ::close(ends[1]);
        if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start the mesh reader");
        try {
            channel.transfer(reply.status, reply.message, reply.asset);
        } catch (const std::exception&) {
            complete = false;
            ::kill(child, SIGKILL);
        }
    }
    int ending = 0;
    while (::waitpid(child, &ending, 0) < 0 && errno == EINTR) continue;

    if (!complete) {
        const bool too_slow = WIFSIGNALED(ending) && (WTERMSIG(ending) == SIGXCPU || WTERMSIG(ending) == SIGALRM);
        throw InputError(fmt::format("is damaged: Assimp {}; export it again, as glTF if you can",
                                     too_slow ? fmt::format("did not finish it in {} s", limits.seconds)
                                              : "crashed or ran out of memory on it"));
    }
    if (reply.status == Status::kMachineFailed) throw MachineError(reply.message);
    if (reply.status != Status::kDone) throw InputError(reply.message);
    check_structure(reply.asset);
    reply.asset.rounded = true;
    return std::move(reply.asset);
}

}  // namespace kiln
