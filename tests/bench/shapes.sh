#!/usr/bin/env bash
# shapes.sh BIN_DIR: what a thousand separate shapes cost against ten, at the same density.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

# Spheres, boxes and tori about 1 across, turned at random in a cube that gives each a room of 2.5.
scene() {
    awk -v count="$1" -v side="$2" 'BEGIN {
        srand(1)
        split("\"sphere\",\"radius\":0.5|\"box\",\"size\":0.8|\"torus\",\"radius\":0.4,\"tube_radius\":0.15", kinds, "|")
        printf "{\"shape\":{\"type\":\"union\",\"shapes\":["
        for (i = 0; i < count; i++)
            printf "%s{\"type\":%s,\"move\":[%f,%f,%f],\"turn\":[%d,%d,0]}", i ? "," : "", kinds[i % 3 + 1],
                side * rand(), side * rand(), side * rand(), 360 * rand(), 360 * rand()
        print "]}}"
    }'
}

for size in "10 5.4" "1000 25"; do
    read -r count side <<<"$size"
    file=$scratch/$count.json
    scene "$count" "$side" >"$file"
    awk -v side="$side" 'BEGIN { for (i = 0; i < 1e6; i++) print side * rand(), side * rand(), side * rand() }' \
        >"$scratch/points.txt"
    draw=("$bin/sdf-raymarch" "$file" -o "$scratch/out/x.png" --size 1920x1080)
    bake=$(best_of 2 "$bin/sdf-bake" "$file" -o "$scratch/out/x.npy" --voxel-size "$(awk "BEGIN { print $side / 256 }")" \
        --bounds="0,0,0,$side,$side,$side")
    query=$(best_of 2 "$bin/sdf-query" point "$file" --points "$scratch/points.txt")
    diffuse=$(best_of 2 "${draw[@]}" --mode diffuse --samples 1)
    shaded=$(best_of 2 "${draw[@]}")
    echo "${bake% *} ${query% *} ${diffuse% *} ${shaded% *} $("$peers/scene_shapes" "$file")"
done | awk '
    NR == 1 { split($0, ten) }
    NR == 2 {
        split("sdf-bake, 257^3 samples (s)|sdf-query, 1 M random points (s)|sdf-raymarch, diffuse (s)|" \
              "sdf-raymarch, shaded (s)|library, points in bricks (ns)|library, random points (ns)", jobs, "|")
        printf "%-34s %8s %8s   ratio (target at most 5x)\n", "", 10, 1000
        for (i = 1; i <= NF; i++) printf "%-34s %8s %8s %6.1fx\n", jobs[i], ten[i], $i, $i / ten[i]
    }'
