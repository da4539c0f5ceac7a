#!/usr/bin/env bash
# A million messages on a torus under every fault, shorter soaks of other designs, and the rate at
# which damage passes the CRC. Each soak is one run, so an interruption repeats the one that it hit.
source scripts/common.sh

scivia=$(build_scivia)
status=0

# Soaks a design, and leaves the JSON in $report.
soak() {
  report=$(once "$scivia" verify "$@" --json) || status=1
  echo "$* gives $report"
}

# Prints a Python expression of that JSON.
value() { from_json "$1" <<<"$report"; }

while read -ra options; do
  soak "${options[@]}" --only soak::traffic
  figure "Problems: ${options[*]#examples/}" "$(value "len(r['soak']['problems'])")" '==' 0
done <<'END'
examples/axi.yaml --set topology.torus=[3,3] --soak 50000
examples/ring.yaml --soak 20000
examples/switched.yaml --soak 20000
examples/smallest.yaml --soak 20000
examples/coherent.yaml --soak 20000
examples/axi.yaml --set link.phy=elastic --soak 10000
END

while read -ra options; do
  soak examples/coherent.yaml "${options[@]}" --only soak::caches
  figure "Problems of the caches: ${options[*]}" "$(value "int(r['cache_soak']['problem'] is not None)")" '==' 0
done <<'END'
--soak 300000
--set topology.torus=[3,3] --set coherence.cache_lines=2 --soak 100000
END

soak examples/torus.yaml --soak 1000000 --only soak::residual
figure 'Kinds of damage that pass the CRC unlike their calculation' \
  "$(value "sum(not kind['agrees'] for kind in r['residual']['measurements'])")" '==' 0

soak examples/torus.yaml --soak 1000000 --only soak::traffic
figure 'Soak: messages on a 3x3 torus' "$(value "r['soak']['messages']['sent']")" '>=' 1000000
figure 'Soak: lost, duplicated, corrupted or reordered' \
  "$(value "sum(map(r['soak']['messages'].get, ['lost', 'duplicated', 'corrupted', 'reordered']))")" '==' 0
figure 'Soak: delivered, %' \
  "$(value "round(100 * r['soak']['messages']['delivered'] / r['soak']['messages']['sent'], 2)")" '>=' 99
figure 'Soak: posted with no excuse in force, %' \
  "$(value "round(100 * r['soak']['strict'] / r['soak']['messages']['sent'], 1)")" '>=' 50
for kind in cuts stalls resets; do
  figure "Soak: $kind" "$(value "r['soak']['faults']['$kind']")" '>=' 10
done
figure 'Soak: wraps of the sequence numbers on one flow' "$(value "r['soak']['wraps']['most']")" '>=' 5
figure 'Soak: damaged packets caught' "$(value "r['soak']['damage']['caught']")"
figure 'Soak: corruptions that passed the CRC' "$(value "r['soak']['damage']['passed']")" '==' 0
exit "$status"
