#include "scene/node.h"

#include <vector>

namespace kiln::scene {
namespace {

template <class Value>
struct BlockStack {
    struct alignas(64) Block {
        std::array<Value, kBatch + kLanes> values{};
    };

    Value* take() {
        if (used == blocks.size()) blocks.push_back(std::make_unique<Block>());
        return blocks[used++]->values.data();
    }

    std::vector<std::unique_ptr<Block>> blocks;
    std::size_t used = 0;
};

}  // namespace

void Extent::add(const Extent& other) {
    reach.add(other.reach);
    slope = std::min(slope, other.slope);
    frame.add(other.frame);
    cost += other.cost;
    voxel_size = std::max(voxel_size, other.voxel_size);
}

void Extent::grow(double amount) {
    if (amount <= 0) return;
    reach = reach.grown(amount / slope);
    frame = frame.grown(amount / slope);
}

struct Scratch::Pool {
    BlockStack<double> numbers;
    BlockStack<Material> materials;

    static Pool& of_this_thread() {
        thread_local Pool pool;
        return pool;
    }
};

Scratch::Scratch()
    : pool_(Pool::of_this_thread()), numbers_before_(pool_.numbers.used), materials_before_(pool_.materials.used) {}

Scratch::~Scratch() {
    pool_.numbers.used = numbers_before_;
    pool_.materials.used = materials_before_;
}

double* Scratch::numbers() { return pool_.numbers.take(); }

Answers Scratch::answers_like(const Answers& model) {
    return {numbers(), model.material == nullptr ? nullptr : pool_.materials.take()};
}

void Subset::lower(const Node& node, const Answers& out) {
    if (count_ > 0) node.evaluate(points_.first(count_), answers_);
    for (int i = 0; i < count_; ++i) {
        double& distance = out.distance[indices_[i]];
        if (out.material != nullptr && answers_.distance[i] < distance)
            out.material[indices_[i]] = answers_.material[i];
        distance = std::min(distance, answers_.distance[i]);
    }
    count_ = 0;
}

const double* zeros() {
    static constexpr std::array<double, kBatch + kLanes> kZeros{};
    return kZeros.data();
}

}  // namespace kiln::scene
