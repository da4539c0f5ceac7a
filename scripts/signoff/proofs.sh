#!/usr/bin/env bash
# Every proof of the ring, the torus, a switch, the coherent node, the AXI4 example with its register port, and the PHYs: each with its covers and its broken variant.
source scripts/common.sh

scivia=$(build_scivia)

# Takes a name and the design.
prove() {
  local report
  report=$(once "$scivia" verify "${@:2}" --formal --broken-variants --only proof:: --json) ||
    from_json '"\n".join(p["name"] + ": " + p["reason"] for p in r["proofs"] if not p["ok"])' <<<"$report" >&2
  count() { from_json "sum($1 for p in r['proofs'])" <<<"$report"; }
  figure "Proofs of $1 that hold and reject a broken variant" "$(count 'p["ok"]')" '>=' "$(count 1)"
}

prove ring.yaml examples/ring.yaml
prove torus.yaml examples/torus.yaml
prove switched.yaml examples/switched.yaml
prove coherent.yaml examples/coherent.yaml
prove axi.yaml examples/axi.yaml --set host.register_port=true
for phy in ddr16 narrow stream; do
  prove "$phy" examples/axi.yaml --set "link.phy=$phy"
done
