#!/usr/bin/env bash
# Every property holds over many more cases than the tests draw, on each example.
source scripts/common.sh

scivia=$(build_scivia)
for example in smallest ring interleaved; do
  once "$scivia" verify "examples/$example.yaml" --cases 50 --seed 2
done
for example in torus switched; do
  once "$scivia" verify "examples/$example.yaml"
done
