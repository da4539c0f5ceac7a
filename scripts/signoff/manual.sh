#!/usr/bin/env bash
# Every command of the README and the docs works as it is shown.
source scripts/common.sh

make_scratch
cargo install --locked --path . --features mpi --root "$scratch" --target-dir target
export PATH=$scratch/bin:$PATH

status=0
for page in README.md docs/*.md; do
  # The checksum makes an edited page a new step.
  once env "PAGE=$(sha256sum "$page")" python3 scripts/manual.py "$page" || status=1
done
exit "$status"
