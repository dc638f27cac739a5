#!/usr/bin/env bash
# signs.sh BIN_DIR MESH...: judges the default signs at resolution 256 by ray casting.
set -euo pipefail
# shellcheck source=tests/bench/timing.bash
source "$(dirname "$0")/timing.bash"

echo "mesh                     air     wrong    solid     wrong  (targets 0.5% and 2%)"
for mesh in "$@"; do
    verdict=$("$peers/judge_signs" "$mesh" 256) || verdict+="  over a target"
    printf '%-19s %s\n' "$(basename "$mesh")" "$verdict"
done
