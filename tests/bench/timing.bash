# shellcheck shell=bash
# What the baker's benchmarks share. Sourcing it takes BIN_DIR off the arguments and makes a scratch folder.

bin=$(realpath "$1")
peers=$bin/../testbin
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export bin peers

# best_of RUNS COMMAND...: prints the least seconds and the least peak megabytes. Each run gets an empty $scratch/out.
best_of() {
    local runs=$1 start
    shift
    for ((; runs > 0; --runs)); do
        rm -rf "$scratch/out"
        mkdir "$scratch/out"
        start=$EPOCHREALTIME
        env time -f %M -o "$scratch/peak" "$@" >/dev/null
        echo "$start $EPOCHREALTIME $(<"$scratch/peak")"
    done | awk '{ s = $2 - $1; if (NR == 1 || s < least) least = s; if (NR == 1 || $3 < peak) peak = $3 }
                END { printf "%.3f %.0f\n", least, peak / 1000 }'
}
