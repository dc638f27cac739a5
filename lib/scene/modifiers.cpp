// Nodes that change the answers of one shape, or mix those of two.

#include <utility>

#include "scene/primitives.h"

namespace kiln::scene {
namespace {

template <class Evaluate>
Shape make_node(const Extent& extent, Evaluate function) {
    struct FunctionNode final : Node {
        FunctionNode(const Extent& known, Evaluate&& body) : Node(known), function(std::move(body)) {}
        void evaluate(const Points& points, const Answers& out) const override { function(points, out); }
        Evaluate function;
    };
    return std::make_shared<FunctionNode>(extent, std::move(function));
}

Shape rescaled(Shape shape, const Extent& extent, bool fold, double factor, double addend) {
    return make_node(extent, [=, inner = std::move(shape)](const Points& points, const Answers& out) {
        inner->evaluate(points, out);
        combine_kernels().rescale(fold, factor, addend, points.count, out.distance);
    });
}

Extent grown(const Shape& shape, double amount) {
    Extent extent = shape->extent();
    extent.grow(amount);
    return extent;
}

std::vector<Octave> octaves_of(const Noise& noise) {
    double total = 0;
    for (int i = 0; i < noise.octaves; ++i) total = 1 + total * noise.gain;
    std::vector<Octave> octaves;
    double amplitude = noise.amplitude / total;
    double frequency = 1 / noise.wavelength;
    double slope = 1;
    for (std::uint32_t i = 0; std::cmp_less(i, noise.octaves); ++i, amplitude *= noise.gain, frequency *= 2) {
        slope += kNoiseSlope * amplitude * frequency;
        for (Octave& earlier : octaves) earlier.remaining += amplitude;
        octaves.push_back({i == 0 ? frequency : 2, amplitude, 0, 1 / slope, noise.seed * 0x2545F491 + i * 0x61C88647});
    }
    return octaves;
}

}  // namespace

Shape offset(Shape shape, double amount) {
    const Extent extent = grown(shape, amount);
    return rescaled(std::move(shape), extent, false, 1, -amount);
}

Shape shell(Shape shape, double thickness) {
    const Extent extent = grown(shape, thickness / 2);
    return rescaled(std::move(shape), extent, true, 1, -thickness / 2);
}

Shape complement(Shape shape) {
    Extent extent = shape->extent();
    extent.reach = {Vec3(-kInfinity), Vec3(kInfinity)};
    extent.frame = {};
    return rescaled(std::move(shape), extent, false, -1, 0);
}

Shape paint(Shape shape, const Material& material) {
    if (const PrimitiveNode* primitive = as_primitive(shape)) return primitive->painted(material);
    const Extent extent = shape->extent();
    return make_node(extent, [material, inner = std::move(shape)](const Points& points, const Answers& out) {
        inner->evaluate(points, out);
        for (int i = 0; out.material != nullptr && i < points.count; ++i)
            out.material[i].add(material, 1 - out.material[i].painted);
    });
}

Shape morph(Shape from, Shape to, double amount) {
    // The extent is the same for every amount, so that the frames of an animation agree.
    Extent extent = from->extent();
    extent.add(to->extent());
    return make_node(extent,
                     [amount, a = std::move(from), b = std::move(to)](const Points& points, const Answers& out) {
                         Scratch scratch;
                         const Answers other = scratch.answers_like(out);
                         a->evaluate(points, out);
                         b->evaluate(points, other);
                         combine_kernels().mix(other.distance, amount, points.count, out.distance);
                         for (int i = 0; out.material != nullptr && i < points.count; ++i) {
                             const Material first = std::exchange(out.material[i], {});
                             out.material[i].add(first, static_cast<float>(1 - amount));
                             out.material[i].add(other.material[i], static_cast<float>(amount));
                         }
                     });
}

Shape extrude(Shape profile, double depth, double corner_radius) {
    Extent extent = profile->extent();
    for (Box* bounds : {&extent.reach, &extent.frame}) {
        bounds->min.z = -depth / 2;
        bounds->max.z = depth / 2;
    }
    return make_node(extent, [=, inner = std::move(profile)](const Points& points, const Answers& out) {
        inner->evaluate({points.x, points.y, zeros(), points.count}, out);
        shape_kernels().extrude(points.z, depth / 2, corner_radius, points.count, out.distance);
    });
}

Shape revolve(Shape profile) {
    Extent extent = profile->extent();
    for (Box* bounds : {&extent.reach, &extent.frame}) {
        bounds->max.x = bounds->max.z = std::max(bounds->max.x, 0.0);
        bounds->min.x = bounds->min.z = -bounds->max.x;
    }
    return make_node(extent, [inner = std::move(profile)](const Points& points, const Answers& out) {
        Scratch scratch;
        double* radii = scratch.numbers();
        shape_kernels().radii(points, radii);
        inner->evaluate({radii, points.y, zeros(), points.count}, out);
    });
}

Shape roughen(Shape shape, const Noise& noise) {
    const std::vector<Octave> octaves = octaves_of(noise);
    Extent extent = grown(shape, noise.amplitude);
    extent.cost += 4 * noise.octaves;
    if (extent.frame.empty()) {
        const Vec3 middle = shape->extent().reach.closest(Vec3(0));
        const Vec3 half_patch = Vec3(2 * noise.wavelength, noise.amplitude, 2 * noise.wavelength);
        extent.frame = {middle - half_patch, middle + half_patch};
    }
    return make_node(extent, [=, inner = std::move(shape)](const Points& points, const Answers& out) {
        inner->evaluate(points, out);
        shape_kernels().roughen(octaves, points, out.distance);
    });
}

}  // namespace kiln::scene
