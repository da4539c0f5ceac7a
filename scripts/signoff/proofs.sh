#!/usr/bin/env bash
# Every proof of the ring, the torus and the AXI4 example with its register port: each with its covers and its broken variant.
source scripts/common.sh

scivia=$(build_scivia)

for example in ring torus axi; do
  keys=()
  [[ $example != axi ]] || keys=(--set host.register_port=true)
  report=$(once "$scivia" verify "examples/$example.yaml" "${keys[@]}" --formal --broken-variants --only proof:: --json) ||
    from_json '"\n".join(p["name"] + ": " + p["reason"] for p in r["proofs"] if not p["ok"])' <<<"$report" >&2
  count() { from_json "sum($1 for p in r['proofs'])" <<<"$report"; }
  figure "Proofs of $example.yaml that hold and reject a broken variant" "$(count 'p["ok"]')" '>=' "$(count 1)"
done
