#!/usr/bin/env bash
# Plain `verify --coverage` meets its targets on both nodes, on several rings and with each PHY.
source scripts/common.sh

scivia=$(build_scivia)

# Takes a name, the goals for lines and toggles in percent, and the design.
measure() {
  local name=$1 line=$2 toggle=$3 report
  shift 3
  report=$(once "$scivia" verify "$@" --coverage --json) || { echo "FAILED: $*" "$report" >&2; return 1; }
  of() { from_json "(lambda c: $1)(r['coverage'])" <<<"$report"; }
  percent() { of "int(1000 * c$1) / 10"; }
  figure "Line coverage, $name, % (raw $(percent "['raw']['line']"))" "$(percent "['line']")" '>=' "$line"
  figure "Toggle coverage, $name, % (raw $(percent "['raw']['toggle']"))" "$(percent "['toggle']")" '>=' "$toggle"
  figure "In whole nodes alone, $name, line and toggle, %" \
    "$(percent "['whole_nodes']['line']") and $(percent "['whole_nodes']['toggle']")"
  figure "Covers missed, $name, of $(of "sum(len(g['hit'] + g['missed']) for g in c['functional'].values())")" \
    "$(of "sum(len(g['missed']) for g in c['functional'].values())")" "${covers[@]}"
}

# The default nodes must hit every cover.
covers=('<=' 0)
measure 'PCIe node' 98 90 examples/ring.yaml
measure 'AXI4 node' 98 90 examples/axi.yaml
measure 'coherent node' 98 90 examples/coherent.yaml
covers=()
measure torus 95 85 examples/torus.yaml
measure switched 95 85 examples/switched.yaml
for phy in elastic ddr16 narrow stream; do
  measure "AXI4 with $phy" 95 85 examples/axi.yaml --set "link.phy=$phy"
done
