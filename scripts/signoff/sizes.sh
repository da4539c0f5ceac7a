#!/usr/bin/env bash
# Sizes whose models are too costly to build in every test run: each pair of nodes delivers, and the
# largest designs lint clean.
# Runs no property and no test.
source scripts/common.sh

scivia=$(build_scivia)
for size in 3 5 13; do
  once "$scivia" sim examples/ring.yaml --set "topology.ring=$size" --set "via.contexts=$((2 * size + 1))" \
    --set "link={input_slots: $size, output_slots: $size}" --workload alltoall --size 600 --count 4
done
for example in examples/{interleaved,large}.yaml; do
  "$scivia" sim "$example" --workload alltoall --size 600 --count 2
done

make_scratch
"$scivia" gen examples/large.yaml -o "$scratch"
verilator --lint-only -Wall -F "$scratch/rack.f"
"$scivia" gen examples/large.yaml -o "$scratch" --set topology.ring=4096 --set link.cable=4096 \
  --set transport= --set via.tlb.entries=4096
verilator --lint-only -Wall --top-module rack_node -F "$scratch/rack.f"
