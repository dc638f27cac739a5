#!/usr/bin/env bash
# pipeline.sh BIN_DIR: measures re-baking and sharding on two generated levels, both banded.
# LEVEL_SIDE is the landscape's side in metres. The default of 2000 gives 10 M triangles and needs about 20 GB in TMPDIR.
set -euo pipefail

bake=("$1/sdf-bake" --band 3 --json)
generate=(/usr/bin/python3 "$(dirname "$0")/large_level.py")
shards=8
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure NAME ARGUMENT...: bakes, and prints "NAME seconds megabytes baked reused".
measure() {
    sync -f "$work"  # Or this step would pay for writing the last one's files.
    /usr/bin/time -o "$work/time" -f '%e %M' "${bake[@]}" "${@:2}" >"$work/summary"
    read -r seconds kilobytes <"$work/time"
    echo "$1 $seconds $((kilobytes / 1000)) $(sed -E 's/.*"baked":([0-9]+),"reused":([0-9]+).*/\1 \2/' "$work/summary")"
}

report() {
    awk '
        { printf "%-10s %8.2f s %7d MB %8d baked %8d reused\n", $1, $2, $3, $4, $5; seconds[$1] = $2 }
        $3 > memory { memory = $3 }
        $1 == "crate" { share = 100 * $4 / ($4 + $5) }
        $1 == "shard" { total += $2; count++; if ($2 > slowest) slowest = $2 }
        END {
            printf "One crate moved: %.2f%% of the chunks baked (target under 5%%), %.1fx a clean bake (target 5x)\n",
                share, seconds["clean"] / seconds["crate"]
            printf "Slowest shard: %.2fx the mean (target 1.5x)\n", slowest * count / total
            printf "Peak memory: %d MB (target 4000 MB)\n", memory
        }'
}

# run_level NAME VOXEL_SIZE GENERATOR_ARGUMENT...
run_level() {
    local grid=(--voxel-size "$2")
    printf '%s, %s m voxels: ' "$1" "$2"
    "${generate[@]}" "${@:3}" "$work/level.glb"
    "${generate[@]}" "${@:3}" "$work/edited.glb" --move-crate 2 >/dev/null
    {
        measure clean "$work/level.glb" "${grid[@]}" -o "$work/whole"
        measure unchanged "$work/level.glb" "${grid[@]}" -o "$work/whole"
        measure crate "$work/edited.glb" "${grid[@]}" -o "$work/whole"
        for ((i = 0; i < shards; ++i)); do
            measure shard "$work/edited.glb" "${grid[@]}" -o "$work/shard$i" --shard "$i/$shards"
        done
        measure merge "$work"/shard* -o "$work/merged" --merge
    } | report
    diff -r "$work/whole" "$work/merged"
    echo "The merged shards and the incremental bake have the same bytes"
    rm -rf "${work:?}"/*
}

run_level Yard 0.05 --yard --side 200
run_level Landscape 0.25 --side "${LEVEL_SIDE:-2000}"
