#!/usr/bin/env bash
# The first X ring of a 3x3 torus is cut and mended under three streams, and then under a program.
#
#     examples/nine-nodes/run.sh [FOLDER]
#
# SCIVIA names the command, if it is not on the PATH.
set -euo pipefail
here=$(dirname "$0") out=${1:-out/nine-nodes} scivia=${SCIVIA:-scivia}

"$scivia" gen "$here/../torus.yaml" -o "$out/design"
torus=("$here/../torus.yaml" --rtl "$out/design")
streams=(--flow 0:7 --flow 0:2 --flow 2:6 --cut x0@10000 --mend x0@55000 --vary "reroute=hardware,manager")

printf '\nBandwidth\n'
"$scivia" sweep "${torus[@]}" "${streams[@]}" \
  --workload stream --op rdma-write --size 4KiB --count 120 -o "$out/bandwidth"

printf '\nLatency\n'
"$scivia" sweep "${torus[@]}" "${streams[@]}" \
  --workload pingpong --op send --size 8 --count 220 -o "$out/latency"

printf '\nAll to all\n'
"$scivia" cc -O1 "$here/all-to-all.c" -o "$out/all-to-all"
"$scivia" run "${torus[@]}" --cut x0@54000 --mend x0@65000 --json -- "$out/all-to-all" >"$out/all-to-all.json"
