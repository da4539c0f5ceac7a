#!/usr/bin/env bash
# The properties kill 95% of 540 mutants, drawn from both kinds of node and from every PHY.
# SCIVIA_SEED chooses another draw.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch
seed=${SCIVIA_SEED:-1000}
killed=0 survived=0 equivalent=0

# Tries the mutants that the options after the title $1 ask for, and lists the survivors.
campaign() {
  local title=$1 report=$scratch/report.json counts
  shift
  once "$scivia" verify "$@" --seed "$seed" --json \
    --journal "${progress:-$scratch}/mutants-${title// /-}-$seed.journal" >"$report"
  from_json "'\n'.join('{block}: {module}, line {line}: {change}\n  {rerun}'.format_map(fate)
    for fate in r['mutants']['fates'] if fate['fate'] == 'survived')" <"$report"
  counts=$(from_json "'{killed} {survived} {equivalent}'.format_map(r['mutants'])" <"$report")
  read -r -a counts <<<"$counts"
  figure "Mutants killed, $title" "${counts[0]} of $((counts[0] + counts[1]))"
  killed=$((killed + counts[0])) survived=$((survived + counts[1]))
  equivalent=$((equivalent + counts[2]))
}

campaign 'AXI4 node' examples/axi.yaml --mutants 160
for phy in elastic ddr16 narrow stream; do
  campaign "$phy" examples/axi.yaml --set "link.phy=$phy" --only phy:: --mutants 15 --mutants-in phy
done
campaign 'PCIe torus node' examples/torus.yaml --mutants 320

figure "Mutants drawn, with seed $seed" $((killed + survived + equivalent)) '>=' 500
figure 'Mutants proved equivalent' "$equivalent"
tenths=$((1000 * killed / (killed + survived)))
figure 'Mutants killed, %' "$((tenths / 10)).$((tenths % 10))" '>=' 95
