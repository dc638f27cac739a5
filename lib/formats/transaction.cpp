#include "formats/transaction.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <functional>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/bake_files.h"
#include "formats/chunk_index.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "lock";
constexpr const char* kObsoleteName = "obsolete";

void require_done(const std::error_code& error, const Path& path, const char* deed) {
    if (error)
        throw MachineError(path,
                           fmt::format("cannot {}: {}; check the folder and its free space", deed, error.message()));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::vector<std::string> names_in(const Path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        names.push_back(entry->path().filename());
    require_done(error, folder, "list the folder");
    return names;
}

std::vector<std::string> chunk_names_in(const Path& folder) {
    std::vector<std::string> names = names_in(folder);
    std::erase_if(names, std::not_fn(is_chunk_name));
    return names;
}

void move_file(const Path& from, const Path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) require_done(last_error(), to, "replace");
}

/// Never through a link, which could lead out of the bake's folder.
void make_own_folder(const Path& folder) {
    std::error_code error;
    if (fs::is_symlink(folder, error)) remove_file(folder);
    fs::create_directories(folder, error);
    require_done(error, folder, "make the folder");
}

bool holds_data(const Path& path) {
    std::error_code error;
    return fs::exists(path, error) && !(fs::is_regular_file(path, error) && fs::file_size(path, error) == 0);
}

bool holds_our_index(const BakePlace& place) {
    const Path index = place.folder / kIndexName;
    return !place.single() && holds_data(index) && looks_like_index(MappedFile(index).bytes());
}

[[noreturn]] void refuse(const Path& path) {
    throw InputError(path,
                     "is not part of an sdfkiln bake, and will not be overwritten; remove it or choose another -o");
}

void check_new_folder(const BakePlace& place) {
    if (!fs::exists(place.folder)) return;
    if (!fs::is_directory(place.folder)) refuse(place.folder);
    const bool interrupted = fs::exists(place.staging());
    for (const std::string& name : names_in(place.folder)) {
        const bool harmless = name.starts_with('.') || name.ends_with(".meta") || name == "lost+found";
        if (!harmless && !interrupted)
            throw InputError(place.folder, fmt::format("holds {} and is not an sdfkiln bake; choose a new or empty "
                                                       "folder for -o",
                                                       name));
    }
}

}  // namespace

void check_replaceable(const BakePlace& place) {
    if (place.has_manifest()) {
        try {
            const CommittedBake earlier(place);
        } catch (const NewerFormatError&) {
            throw;
        } catch (const InputError&) {
            // A folder whose manifest is damaged is still known by its index.
            if (!holds_our_index(place)) refuse(place.folder / place.manifest_name());
        }
    } else if (place.single()) {
        for (const std::string& name : {place.volume, place.coarse_name()})
            if (holds_data(place.folder / name)) refuse(place.folder / name);
    } else if (!holds_our_index(place)) {
        check_new_folder(place);
    }
}

Transaction::Transaction(BakePlace place)
    : place_(std::move(place)),
      made_folder_(!place_.single() && !holds_data(place_.folder)),
      staged_folder_(place_.staged_files()) {
    check_replaceable(place_);
    lock();
    try {
        recover();
    } catch (...) {
        ::close(lock_);
        throw;
    }
}

Transaction::~Transaction() {
    try {
        if (!fs::exists(place_.journal()) && (settled_ || place_.single() || staged_chunks().empty())) {
            clear_staging();
            remove_file(scratch(kLockName));
            ::rmdir(place_.staging().c_str());
            if (made_folder_ && !settled_) ::rmdir(place_.folder.c_str());
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next bake clears what is left.
    }
    ::close(lock_);
}

void Transaction::recover() {
    make_own_folder(place_.staged_files());
    if (fs::exists(place_.journal())) {
        apply_journal();
        clear_staging();
    } else if (place_.single()) {
        clear_staging();
    } else if (!place_.has_manifest()) {
        // With no bake to protect, chunks go straight to their places, which saves a rename for each.
        staged_folder_ = place_.folder;
        fs::remove_all(place_.staged_files());
    }
    make_own_folder(place_.staged_files());
    try {
        if (place_.has_manifest()) earlier_.emplace(place_);
    } catch (const InputError&) {
        earlier_.reset();  // A damaged bake is simply replaced.
    }
}

void Transaction::lock() {
    make_own_folder(place_.staging());
    const Path path = scratch(kLockName);
    lock_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock_ < 0 && errno != ENOENT) require_done(last_error(), path, "make a lock");
    const bool locked = lock_ >= 0 && ::flock(lock_, LOCK_EX | LOCK_NB) == 0;
    const std::error_code error = lock_ < 0 || locked || errno == EWOULDBLOCK ? std::error_code() : last_error();
    // A bake that has just ended has removed its lock, and a lock on that file keeps nobody out.
    struct stat status{};
    if (locked && ::fstat(lock_, &status) == 0 && status.st_nlink > 0) return;
    if (lock_ >= 0) ::close(lock_);
    require_done(error, path, "lock");
    throw InputError(place_.path(), "another sdf-bake is writing here; wait for it to end, or choose another -o");
}

std::vector<std::string> Transaction::staged_chunks() const { return chunk_names_in(staged_folder_); }

std::vector<std::string> Transaction::earlier_files() const {
    if (!place_.has_manifest()) return {};
    try {
        std::vector<std::string> names;
        for (const FileEntry& file : list_files(CommittedBake(place_))) names.push_back(file.name);
        return names;
    } catch (const InputError&) {
        return chunk_names_in(place_.folder);
    }
}

void Transaction::commit(const Manifest& manifest, const std::unordered_set<std::string>& names) {
    for (const std::string& name : names_in(staged_folder_))
        if (!names.contains(name) && is_chunk_name(name)) remove_file(staged(name));
    std::string obsolete;
    for (const std::string& name : earlier_files())
        if (!names.contains(name)) obsolete += name + '\0';
    replace_file(scratch(kObsoleteName), bytes_of(obsolete));
    replace_file(place_.journal(), bytes_of(manifest_text(manifest)));
    settled_ = true;
    apply_journal();
}

void Transaction::apply_journal() const {
    std::ifstream obsolete(scratch(kObsoleteName));
    for (std::string name; std::getline(obsolete, name, '\0');)
        if (is_chunk_name(name) || name == place_.coarse_name()) remove_file(place_.folder / name);
    for (const std::string& name : names_in(place_.staged_files()))
        move_file(place_.staged_files() / name, place_.folder / name);
    move_file(place_.journal(), place_.folder / place_.manifest_name());
}

void Transaction::clear_staging() const {
    for (const std::string& name : names_in(place_.staging())) {
        std::error_code error;
        if (name != kLockName) fs::remove_all(scratch(name), error);
        require_done(error, scratch(name), "remove");
    }
}

void remove_file(const Path& path) {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) require_done(last_error(), path, "remove");
}

}  // namespace kiln
