#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "formats/bake_place.h"

namespace kiln {

/// Throws InputError where baking to `place` would overwrite something that is not one of our bakes.
void check_replaceable(const BakePlace& place);

/// The right to replace the bake at a place. New files wait in a staging folder, and one rename commits them all:
/// whenever the process dies, `CommittedBake` finds the old bake or the new one. Throws MachineError.
class Transaction {
public:
    /// Finishes a commit that an earlier process left half done. Throws InputError while another bake is running.
    explicit Transaction(BakePlace place);
    Transaction(const Transaction&) = delete;
    /// An uncommitted folder keeps its staged chunks for the next run.
    ~Transaction();

    const BakePlace& place() const { return place_; }
    /// The bake that is there now, unless its manifest is missing or damaged.
    const std::optional<CommittedBake>& earlier() const { return earlier_; }

    Path staged(const std::string& name) const { return staged_folder_ / name; }
    /// The chunks that are staged, by this process or by an interrupted one.
    std::vector<std::string> staged_chunks() const;
    /// A place for a working file, removed with the staging folder.
    Path scratch(const std::string& name) const { return place_.staging() / name; }

    /// `names` are all the new bake's files, staged or already in place. The earlier bake's other files go.
    void commit(const Manifest& manifest, const std::unordered_set<std::string>& names);
    /// Ends with the earlier bake as it is, and drops what is staged.
    void keep_earlier() { settled_ = true; }

private:
    void lock();
    void recover();
    std::vector<std::string> earlier_files() const;
    void apply_journal() const;
    void clear_staging() const;

    BakePlace place_;
    bool made_folder_;
    std::optional<CommittedBake> earlier_;
    Path staged_folder_;
    int lock_ = -1;
    bool settled_ = false;
};

/// Removes a file, if it is there. Throws MachineError.
void remove_file(const Path& path);

}  // namespace kiln
