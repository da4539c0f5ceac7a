#!/usr/bin/env bash
# The tables of an FPGA's targets in docs/figures.md still hold.
# Runs no property and no test.
source scripts/common.sh

scivia=$(build_scivia)
rows=$(python3 scripts/signoff/routed_figures.py docs/figures.md)

median() { from_json "round(sorted(seed['$1'] for seed in r)[1], 1)" <<<"[$reports]"; }

while IFS=$'\t' read -r name options least_mhz most_luts; do
  reports=
  for seed in 1 2 3; do
    # shellcheck disable=SC2086 # These are several words.
    reports+=${reports:+,}$(once "$scivia" synth $options --seed "$seed" --json </dev/null)
  done
  from_json "[(seed['fmax_mhz'], seed['luts']) for seed in r]" <<<"[$reports]"
  figure "$name, MHz" "$(median fmax_mhz)" '>=' "$least_mhz"
  figure "$name, LUTs" "$(median luts)" '<=' "$most_luts"
done <<<"$rows"
