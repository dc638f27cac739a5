#!/usr/bin/env bash
# pictures.sh BIN_DIR MESH...: times sdf-raymarch beside vdb_render, as whole processes, at 1920x1080 with one camera.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

# vdb_render's field of view is horizontal. This is 35 degrees vertically.
readonly peer_fov=58.54
readonly eye_and_target='"eye":.([^]]*).,"target":.([^]]*)'

for mesh in "$@"; do
    rm -rf "$scratch/bake"
    "$bin/sdf-bake" "$mesh" -o "$scratch/bake" --resolution 512 --band 3 --quiet
    "$peers/openvdb_peer" "$mesh" 512 "$scratch/peer.vdb"
    camera=$("$bin/sdf-raymarch" "$scratch/bake" -o "$scratch/view.png" --size 16x9 --cutaway off --json | tr -d ' \n')
    [[ $camera =~ $eye_and_target ]]
    eye=${BASH_REMATCH[1]} target=${BASH_REMATCH[2]}

    ours=("$bin/sdf-raymarch" "$scratch/bake" -o "$scratch/out/x.png" --size 1920x1080 --quiet)
    peer=$(best_of 2 vdb_render "$scratch/peer.vdb" "$scratch/out/x.png" -translate "$eye" -lookat "$target" -fov $peer_fov)
    diffuse=$(best_of 3 "${ours[@]}" --eye="$eye" --target="$target" --mode diffuse --samples 1)
    shaded=$(best_of 1 "${ours[@]}")
    echo "$(basename "${mesh// /_}") $peer $diffuse $shaded"
done | awk '
    BEGIN { print "mesh                vdb_render   diffuse   faster    shaded   of its time" }
    { printf "%-18s %9.3f s %7.3f s %7.1fx %7.3f s %9.2fx\n", $1, $2, $4, $2 / $4, $6, $6 / $2
      faster += log($2 / $4); share += log($6 / $2) }
    END { printf "diffuse: mean %.1fx as fast (target 3x)\n", exp(faster / NR)
          printf "shaded:  mean %.2fx of the time (target at most 4x)\n", exp(share / NR) }'
