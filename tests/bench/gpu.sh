#!/usr/bin/env bash
# gpu.sh BIN_DIR MESH...: compares the GPU with the CPU on dense bakes at resolution 1024, into host memory and as whole
# processes, then measures how the CPU path scales with threads on the first mesh.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

if ! "$bin/sdf-bake" "$1" --quiet --resolution 8 --device cuda -o "$scratch/probe"; then
    echo "skipped: no usable GPU"
    exit
fi

for mesh in "$@"; do
    memory=$("$peers/into_memory" "$mesh" 1024)
    ours=("$bin/sdf-bake" "$mesh" --quiet --resolution 1024 -o "$scratch/out/chunks")
    cpu=$(best_of 2 "${ours[@]}" --device cpu)
    cuda=$(best_of 2 "${ours[@]}" --device cuda)
    echo "$(basename "${mesh// /_}") $memory $cpu $cuda"
done | awk '
    BEGIN { print "                                        Into host memory, s    Whole process, s"
            print "mesh                 samples  prepare    CPU    GPU  ratio        CPU    GPU" }
    { printf "%-20s %5.0f M  %7.3f %6.3f %6.3f %5.1fx     %6.2f %6.2f\n", $1, $2 / 1e6, $3, $4, $5, $4 / $5, $6, $8
      sum += log($4 / $5) }
    END { printf "GPU against CPU: mean %.1fx (target 3x)\n", exp(sum / NR) }'

for threads in 1 $(($(nproc) / 4)) "$(nproc)"; do
    ((threads > 0)) || continue
    echo "$threads $(best_of $((threads > 4 ? 3 : 1)) "$bin/sdf-bake" "$1" --quiet --resolution 1024 --device cpu --threads "$threads" -o "$scratch/out/chunks")"
done | awk 'NR == 1 { one = $2 } { printf "%2d threads: %6.2f s, %4.1fx\n", $1, $2, one / $2 }'
