#include <cstdint>
#include <cstdlib>

#include "query/records.h"
#include "support/scratch.h"

// NOLINTNEXTLINE(*-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kiln;
    static const test::Scratch scratch;
    const Path file = scratch.write("records", {reinterpret_cast<const char*>(data), size});
    for (const RecordKind kind : {RecordKind::kPoint, RecordKind::kRay, RecordKind::kBody})
        for (const auto open : {text_records, npy_records}) try {
                for_each_block(*open(file, kind), {4, false}, [&](const Records& records) {
                    for (const Vec3& point : records.points)
                        if (!std::isfinite(glm::length(point))) std::abort();
                    if (kind != RecordKind::kPoint && records.vectors.size() < records.size()) std::abort();
                    return [] {};
                });
            } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
            }
    return 0;
}
