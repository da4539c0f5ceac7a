#!/usr/bin/env bash
# OpenSTA times each PHY with its node's SDC, in a library of made-up cells.
# Runs no property and no test.
source scripts/common.sh

scivia=${1:-$(build_scivia)}
here=$PWD/scripts/signoff/constraints
make_scratch

# The PHY's keys, and the slack that its pins have when cells take no time.
while read -r slacks keys; do
  echo "$keys"
  "$scivia" gen examples/axi.yaml -o "$scratch/lab" --set "link={$keys}" >/dev/null
  (
    cd "$scratch/lab"
    yosys -q -p "read_verilog -defer $(echo rtl/*.v); script $here/gates.ys"
    sed -i 's/[$]_/_/g' gates.v
    SLACKS=$slacks LIBRARY=$here/cells.lib sta -no_splash -exit "$here/check.tcl" </dev/null 2>&1 |
      grep -v 'Creating black box' | tee log
    grep -qx passed log
    # OpenSTA goes on after an error.
    if grep -qi 'warning\|error' log; then exit 1; fi
  )
done <<'END'
none phy: elastic
none phy: stream, user_clock: 156.25MHz
5.750,5.750,2.000,2.000 phy: narrow, bit_cycles: 2
13.750,5.750,2.000,2.000 phy: narrow, bit_cycles: 3
END
