#!/usr/bin/env bash
# No output is ever unknown, and each netlist equals its Verilog: on both buses, with every PHY,
# behind the hard block, on a torus and in a switch.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch
reports=$scratch/reports

# Takes the example's name, and then keys to set.
gates() {
  local settings=("${@:2}")
  echo "$*"
  # A netlist's model is large, so none is kept.
  SCIVIA_CACHE=$scratch/cache once "$scivia" verify "examples/$1.yaml" "${settings[@]/#/--set=}" \
    --gates --only gates:: --json | from_json "json.dumps(r['gates'])" | tee -a "$reports"
}

gates axi
gates coherent
gates ring
gates axi-windows host.register_port=true
for phy in elastic ddr16 narrow stream; do
  gates axi topology.ring=2 "link.phy=$phy"
done
gates axi 'topology={rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}'
gates xilinx7 'topology.torus=[2, 2]'

# Adds up an expression of `c`, over the checks whose names end in $1.
total() {
  echo "[$(paste -sd , "$reports")]" |
    from_json "sum($2 for report in r for c in report if c['name'].endswith('$1'))"
}
figure 'Kinds of node with no unknown output' "$(total unknown "c['ok']")" '>=' 11
figure 'Cycles in four logic values' "$(total unknown "c['cycles']")"
figure 'Netlists that equal their Verilog' "$(total rtl "c['ok']")" '>=' 11
figure 'Cycles on netlists' "$(total rtl "c['cycles']")"
