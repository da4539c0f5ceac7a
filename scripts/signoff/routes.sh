#!/usr/bin/env bash
# The router and its check hold on a hundred times as many random topologies as the tests draw.
source scripts/common.sh

SCIVIA_ROUTE_CASES=100 cargo test --locked -p scivia-routes --test routing
