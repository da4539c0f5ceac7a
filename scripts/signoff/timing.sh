#!/usr/bin/env bash
# The link controller and the nodes route at their clocks: the median of three seeds.
source scripts/common.sh

scivia=$(build_scivia)
status=0
for goal in ring:link:150 ring:node:125 torus:node:125; do
  IFS=: read -r design block mhz <<<"$goal"
  for seed in 1 2 3; do
    "$scivia" synth "examples/$design.yaml" --block "$block" --set "clock=${mhz}MHz" --seed "$seed" |
      tee "out/signoff/$design-$block-$seed.txt" | grep -E '^(Fmax|LUTs|flip-flops|block RAMs)'
  done
  median=$(awk '/^Fmax/ { print $2 }' "out/signoff/$design-$block"-[123].txt | sort -n | sed -n 2p)
  echo "$design $block: median $median MHz, goal $mhz"
  ((${median%.*} >= mhz)) || status=1
done
exit "$status"
