#!/usr/bin/env bash
# Stewards alone, with more cases than the tests, and on tori whose axes differ.
source scripts/common.sh

scivia=$(build_scivia)
for axes in '[2,5]' '[3,2,3]'; do
  echo "On a torus of $axes."
  once "$scivia" verify examples/torus.yaml --set "topology.torus=$axes" --cases 60 \
    --only steward::probe --only steward::malformed --only steward::crowding \
    --only steward::errands::several
done
