#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace kiln {

/// Union-find in which the lowest member names a set.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0U); }

    std::uint32_t find(std::uint32_t member) {
        while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
        return member;
    }

    void join(std::uint32_t a, std::uint32_t b) {
        a = find(a), b = find(b);
        parent_[std::max(a, b)] = std::min(a, b);
    }

    struct Numbering {
        std::vector<std::uint32_t> set_of;
        std::uint32_t count = 0;
    };

    /// Numbers the sets from 0, in the order of their lowest members.
    Numbering numbered() const {
        Numbering sets{parent_};
        for (std::uint32_t i = 0; i < parent_.size(); ++i)
            sets.set_of[i] = parent_[i] == i ? sets.count++ : sets.set_of[parent_[i]];
        return sets;
    }

private:
    std::vector<std::uint32_t> parent_;
};

}  // namespace kiln
