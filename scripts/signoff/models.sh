#!/usr/bin/env bash
# Both protocols keep their promises in larger systems, and with more faults, than the tests allow.
source scripts/common.sh

once cargo run --locked -p scivia-model transport
once cargo run --locked -p scivia-model coherence
