#!/usr/bin/env bash
# The release archive works where it is unpacked.
source scripts/common.sh

archive=$(scripts/release.sh)
make_scratch
tar -xzf "$archive" -C "$scratch"
unpacked=$scratch/$(basename "$archive" .tar.gz)
check_docs "$unpacked"
cd "$unpacked"
use_in_empty_folder "$unpacked/bin/scivia"
for design in examples/*.yaml; do
  bin/scivia check "$design"
done
SCIVIA_CACHE=$scratch/cache bin/scivia sim examples/ring.yaml --script examples/scripts/hello.yaml
