#!/usr/bin/env bash
# Random configurations: each is refused with a clear message, or lints clean, builds and delivers.
source scripts/common.sh

make_scratch
cargo test --locked --release -p scivia-verify --lib --no-run

# Takes a test's name, and variables for it. A failure shrinks, and prints its YAML.
draw() {
  # Each model is used once, so none is kept.
  SCIVIA_CACHE=$scratch/cache once env "${@:2}" cargo test --locked --release --quiet \
    -p scivia-verify --lib -- --exact "configurations::$1" --nocapture | tee -a "$scratch/log"
}

draw each_refusal_is_clear_and_its_help_leads_on SCIVIA_CASES=10000
figure 'Configurations read, with every refusal clear' 10000
for seed in {1..20}; do
  draw each_accepted_one_works "SCIVIA_SEED=$seed" SCIVIA_CASES=10 SCIVIA_LINT_ONLY=1
done
for seed in {101..130}; do
  draw each_accepted_one_works "SCIVIA_SEED=$seed" SCIVIA_CASES=2
done

count() { grep -cE "configuration ($1):" "$scratch/log" || true; }
figure 'Configurations drawn' "$(count '[a-z]+')" '>=' 260
figure 'Refused for their topology' "$(count refused)"
figure 'Linted, and not built' "$(count linted)"
figure 'Built, and too large to run' "$(count built)"
figure 'Run, with no memory in reach' "$(count started)"
figure 'Run, and delivered' "$(count delivered)" '>=' 30
