#pragma once

#include <string>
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
    Path staged(const std::string& name) const { return place_.staged_files() / name; }
    /// A place for a working file, removed with the staging folder.
    Path scratch(const std::string& name) const { return place_.staging() / name; }

    /// Every staged file replaces its namesake, and the files named in `obsolete` go.
    void commit(const Manifest& manifest, const std::vector<std::string>& obsolete);

private:
    void lock();
    void apply_journal() const;
    void clear_staging() const;

    BakePlace place_;
    int lock_ = -1;
    bool committed_ = false;
};

/// The names in a folder. Throws MachineError.
std::vector<std::string> names_in(const Path& folder);

/// Removes a file, if it is there. Throws MachineError.
void remove_file(const Path& path);

}  // namespace kiln
