#!/usr/bin/env bash
# One command turns each shipped example into a bitstream that meets timing, and its boards pass
# their self-test in simulation.
# Runs no property and no test.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch

# Two boards with the UART at its real rate, and then a torus with a pulled cable.
"$scivia" boards versa-ecp5-5g | sed 's/{pin: A11}/{pin: A11, interval: 6ms}/' >"$scratch/versa.yaml"
"$scivia" gen examples/two-boards.yaml --board "$scratch/versa.yaml" -o "$scratch/lab"
once "$scivia" self-test examples/two-boards.yaml --board "$scratch/versa.yaml" --rtl "$scratch/lab" --lines 2
once "$scivia" self-test examples/two-ulx3s.yaml --board ulx3s-45f --set 'topology.torus=[2, 2]' \
  --lines 8 --cut x0@100000 --mend x0@250000

for example in two-boards:versa-ecp5-5g two-ulx3s:ulx3s-45f; do
  board=${example#*:}
  once "$scivia" synth "examples/${example%:*}.yaml" --board "$board" -o "out/signoff/$board"
  test -s "out/signoff/$board/lab-$board.bit"
done
once "$scivia" synth examples/two-boards.yaml --board arty-a7-35 -o out/signoff/arty-a7-35
area=$(once "$scivia" synth examples/xilinx7.yaml --family xilinx7 --json)
figure 'A PCI Express node for a Xilinx hard block, LUTs' "$(from_json "r['luts']" <<<"$area")"
