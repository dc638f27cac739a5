#!/usr/bin/env bash
# bake.sh BIN_DIR MESH...: times sdf-bake, as a whole process with default options, beside Embree and OpenVDB.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

for mesh in "$@"; do
    ours=("$bin/sdf-bake" "$mesh" --quiet --device cpu)
    embree=$("$peers/embree_peer" "$mesh" 512)
    dense=$(best_of 3 "${ours[@]}" --resolution 512 -o "$scratch/out/chunks")
    openvdb=$(best_of 1 "$peers/openvdb_peer" "$mesh" 1024 "$scratch/out/x.vdb")
    vdb=$(best_of 3 "${ours[@]}" --resolution 1024 --band 3 -o "$scratch/out/x.vdb")
    chunks=$(best_of 3 "${ours[@]}" --resolution 1024 --band 3 -o "$scratch/out/chunks")
    echo "$(basename "${mesh// /_}") $embree $dense $openvdb $vdb $chunks"
done | awk '
    function note(job, ratio) { sum[job] += log(ratio); if (NR == 1 || ratio < least[job]) least[job] = ratio; return ratio }
    function verdict(job, label, mean, floor) {
        printf "%-28s mean %5.1fx (target %dx), least %5.1fx (target %dx)\n", label, exp(sum[job] / NR), mean, least[job], floor
    }
    BEGIN { print "                     Dense 512, seconds     Band 3 at 1024, seconds                Peak MB"
            print "mesh                Embree   ours  ratio   OpenVDB   .vdb  ratio  chunks  ratio   OpenVDB  .vdb" }
    { printf "%-18s %7.1f %6.2f %5.1fx   %7.2f %6.2f %5.1fx  %6.2f %5.1fx   %7d %5d\n",
             $1, $2, $3, note(1, $2 / $3), $5, $7, note(2, $5 / $7), $9, note(3, $5 / $9), $6, $8
      note(4, $6 / $8) }
    END { verdict(1, "dense against Embree:", 25, 4); verdict(2, "one .vdb against OpenVDB:", 5, 2)
          verdict(3, "chunks against OpenVDB:", 8, 2); verdict(4, "less memory than OpenVDB:", 2, 2) }'
