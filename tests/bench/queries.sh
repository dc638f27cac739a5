#!/usr/bin/env bash
# queries.sh BIN_DIR MESH...: times sdf-query, as whole processes, on a band-3 bake at resolution 1024.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

# shellcheck disable=SC2016  # These are programs for sh and awk.
readonly piped='cat "$0" | "$@"' repeated='for _ in $(seq 20); do "$@"; done' sum='{print $1+$2+$3}'

for mesh in "$@"; do
    rm -rf "$scratch/bake" "$scratch"/bake.vdb*
    for bake in bake bake.vdb; do "$bin/sdf-bake" "$mesh" -o "$scratch/$bake" --resolution 1024 --band 3 --quiet; done
    query=("$bin/sdf-query" point "$scratch/bake" --quiet)

    peer=$("$peers/sampler_peer" "$scratch/bake.vdb" 10000000 "$scratch/points.npy")
    bulk=$(best_of 3 "${query[@]}" --points "$scratch/points.npy" -o "$scratch/out/answers.npy")

    { "${query[@]}" --points "$scratch/points.npy" --fields position || true; } | head -n 2000000 >"$scratch/points.txt"
    mawk=$(best_of 2 sh -c "$piped" "$scratch/points.txt" mawk "$sum")
    text=$(best_of 3 sh -c "$piped" "$scratch/points.txt" "${query[@]}")

    read -ra point <"$scratch/points.txt"
    version=$(best_of 1 sh -c "$repeated" sh vdb_print --version)
    one=$(best_of 3 sh -c "$repeated" sh "${query[@]}" "${point[@]}")
    echo "$(basename "${mesh// /_}") $peer ${bulk% *} ${mawk% *} ${text% *} ${version% *} ${one% *}"
done | awk '
    BEGIN { print "                    10 M points in .npy       2 M points as text        one point"
            print "mesh                BoxSampler    ours        mawk      ours            vdb_print   ours" }
    { printf "%-18s %7.3f s %7.3f s %4.1fx %7.3f s %7.3f s %4.1fx %7.1f ms %5.1f ms %4.1fx\n",
             $1, $2, $3, $2 / $3, $4, $5, $4 / $5, $6 * 50, $7 * 50, $6 / $7
      bulk += log($2 / $3); text += log($4 / $5); one += log($6 / $7) }
    END { printf "means: .npy %.1fx (target 3x), text %.1fx (target 3x), one point %.1fx (target 5x)\n",
                 exp(bulk / NR), exp(text / NR), exp(one / NR) }'
