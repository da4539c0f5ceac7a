#!/usr/bin/env bash
# The properties and proofs kill 95% of 620 mutants, from both kinds of node, the cache, a switch and every PHY.
# SCIVIA_SEED chooses another draw.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch
seed=${SCIVIA_SEED:-4000}
killed=0 survived=0 equivalent=0 by_proofs=0 in_step=0

# Tries the mutants that the options after the title $1 ask for, and lists the survivors.
campaign() {
  local title=$1 report=$scratch/report.json counts
  shift
  once "$scivia" verify "$@" --formal --seed "$seed" --json \
    --journal "${progress:-$scratch}/mutants-${title// /-}-$seed.journal" >"$report" || { cat "$report" && return 1; }
  from_json "'\n'.join('{block}: {module}, line {line}: {change}\n  {rerun}'.format_map(fate)
    for fate in r['mutants']['fates'] if fate['fate'] == 'survived')" <"$report"
  counts=$(from_json "'{killed} {survived} {equivalent}'.format_map(r['mutants'])" <"$report")
  read -r -a counts <<<"$counts"
  figure "Mutants killed, $title" "${counts[0]} of $((counts[0] + counts[1]))"
  killed=$((killed + counts[0])) survived=$((survived + counts[1]))
  equivalent=$((equivalent + counts[2]))
  by_proofs=$((by_proofs + $(grep -c '"case": "proof::' "$report" || true)))
  in_step=$((in_step + $(grep -c '"in_step"' "$report" || true)))
}

campaign 'PCIe node' examples/ring.yaml --mutants 280
campaign 'AXI4 torus node' examples/axi.yaml --set 'topology.torus=[3, 2]' --mutants 180
campaign 'switched fabric' examples/axi.yaml --set 'topology={rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}' \
  --mutants 40 --mutants-in fabric --mutants-in switch
campaign coherence examples/coherent.yaml --mutants 60 --mutants-in coherence --mutants-in front --mutants-in share
for phy in elastic ddr16 narrow stream; do
  campaign "$phy" examples/axi.yaml --set "link.phy=$phy" --only phy:: --only proof:: --mutants 15 --mutants-in phy
done

figure "Mutants drawn, with seed $seed" $((killed + survived + equivalent)) '>=' 500
figure 'Mutants proved equivalent' "$equivalent"
figure 'Mutants killed by a property' $((killed - by_proofs))
figure 'Mutants killed only by a proof' "$by_proofs"
figure 'Of those, only by the step of an induction' "$in_step"
tenths=$((1000 * killed / (killed + survived)))
figure 'Mutants killed, %' "$((tenths / 10)).$((tenths % 10))" '>=' 95
