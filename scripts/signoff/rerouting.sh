#!/usr/bin/env bash
# The hardware's tables on more shapes, and the longest pause when a ring of a 3x3 torus is cut.
source scripts/common.sh

scivia=$(build_scivia)
longest_allowed=10000

for shape in 2,2 2,5 4,4 1,3,4 2,2,2 3,2,4 12,12 16,16,16; do
  echo "The tables of a torus of $shape."
  "$scivia" verify examples/torus.yaml --set "topology.torus=[$shape]" --cases 2 \
    --only rerouting::presets --only rerouting::installing
done
"$scivia" verify examples/switched.yaml --only rerouting --cases 4
"$scivia" verify examples/torus.yaml --only rerouting --cases 12 --seed 2

echo "The longest stall of any flow, in cycles, over three cuts of each ring."
for floating in zeros ones noise; do
  printf '%-6s' "$floating"
  for ring in x0 x1 x2 y0 y1 y2; do
    longest=0
    for cycle in 1000 2345 4567; do
      stall=$("$scivia" sim examples/torus.yaml --workload alltoall --op rdma-write --size 1KiB --count 8 \
        --reroute hardware --floating "$floating" --cut "$ring@$cycle" --seed "$cycle" --json |
        sed -n 's/.*"longest_stall_cycles": *\([0-9]*\).*/\1/p' | sort -n | tail -1)
      ((stall <= longest)) || longest=$stall
    done
    printf '%4s %5d' "$ring" "$longest"
    ((longest > 0 && longest <= longest_allowed)) || { echo " FAILED" >&2; exit 1; }
  done
  echo
done
