#!/usr/bin/env bash
# Every property holds over many more cases than the tests draw, on each example.
source scripts/common.sh

scivia=$(build_scivia)
status=0
for example in smallest ring interleaved; do
  once "$scivia" verify "examples/$example.yaml" --cases 50 --seed 2 || status=1
done
for topology in '{ring: 4}' '{torus: [3, 3]}'; do
  once "$scivia" verify examples/coherent.yaml --set "topology=$topology" \
    --set coherence.cache_lines=2 --only coherence:: --cases 20 --seed 2 || status=1
done
for example in torus switched coherent; do
  once "$scivia" verify "examples/$example.yaml" || status=1
done
exit "$status"
