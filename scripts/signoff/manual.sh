#!/usr/bin/env bash
# Every command of the README and the docs works as it is shown.
source scripts/common.sh

make_scratch
cargo install --locked --path . --features mpi --root "$scratch" --target-dir target
export PATH=$scratch/bin:$PATH

# The page's text is an argument, so that an edit runs it again.
follow() { python3 scripts/manual.py "$1"; }

status=0
for page in README.md docs/*.md; do
  once follow "$page" "$(sed -n '/^```sh/,/^```$/p' "$page")" || status=1
done
exit "$status"
