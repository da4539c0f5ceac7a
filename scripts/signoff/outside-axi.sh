#!/usr/bin/env bash
# cocotbext-axi's masters and memories, for longer than in the tests, and on a torus that must
# route round its cut.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch
export PYTHONDONTWRITEBYTECODE=1

echo "On a ring of 2, through windows."
"$scivia" gen verify/cocotb/axi.yaml -o "$scratch/ring" --set 'transport.timeout=12000 cycles'
SCIVIA_ROUNDS=4 python3 verify/cocotb/run.py "$scratch/ring" 2

echo "On a 2x2 torus, with 64-bit addresses."
"$scivia" gen verify/cocotb/axi.yaml -o "$scratch/torus" --set 'topology.torus=[2,2]' \
  --set 'transport={}' --set 'host.windows=[]' --set host.address_bits=64
python3 verify/cocotb/run.py "$scratch/torus" 3

echo "On a coherent 2x2 torus."
"$scivia" gen verify/cocotb/coherent.yaml -o "$scratch/coherent" --set 'topology.torus=[2,2]' --set 'transport={}'
python3 verify/cocotb/run.py "$scratch/coherent" 4
