#!/usr/bin/env bash
# The properties of s_axi and its registers hold over many more cases, without windows and with them.
source scripts/common.sh

scivia=$(build_scivia)
for example in axi axi-windows; do
  once "$scivia" verify "examples/$example.yaml" --only axi_initiator --cases 500 --seed 2
done
once "$scivia" verify examples/axi.yaml --set host.register_port=true --only axi_initiator::register --cases 500 --seed 2
