#!/usr/bin/env bash
# Whole clusters of AXI4 nodes, at more length and in more shapes than the tests can afford.
source scripts/common.sh

scivia=$(build_scivia)
torus=(--set 'topology.torus=[3, 3]')
switched=(--set 'topology={rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}')

# Fails, and shows the report, unless the run on examples/axi.yaml is ok.
sim() {
  local report
  report=$(once "$scivia" sim examples/axi.yaml "$@") || { echo "FAILED: $*" "$report" >&2; return 1; }
}

echo "The properties hold."
for example in axi axi-windows; do
  once "$scivia" verify "examples/$example.yaml" --only axi_cluster:: --cases 30 --seed 2
done
once "$scivia" verify examples/axi.yaml "${torus[@]}"
once "$scivia" verify examples/axi.yaml "${switched[@]}" --only axi_cluster:: --only steward::tours
once "$scivia" verify examples/axi.yaml --set 'host.export=[]' --only axi_cluster::

echo "Every workload delivers with every op under bit errors."
for workload in pingpong stream uniform hotspot alltoall; do
  for op in store:3 store:5000 load:3 load:5000 atomic:4; do
    sim --workload "$workload" --op "${op%:*}" --size "${op#*:}" --count 20 --ber 1e-5
  done
done

echo "A torus goes round each ring under load, and a manager does so for a host that is held."
for ring in x0 x1 x2 y0 y1 y2; do
  sim "${torus[@]}" --workload alltoall --size 1KiB --count 8 --cut "$ring@1000"
done
sim "${torus[@]}" --workload stream --size 256 --count 40 --cut x0@500 --reroute manager

echo "With the register port, managers repair in time though every host is held."
held=(--set host.register_port=true --workload alltoall --size 256 --count 24)
sim "${torus[@]}" "${held[@]}" --cut y0@300 --cut y1@300
sim "${torus[@]}" "${held[@]}" --cut x0@500 --reroute manager
