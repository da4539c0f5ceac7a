#!/usr/bin/env bash
# Random input to whole nodes, to designs with a deliberate fault, and to the parsers.
source scripts/common.sh
source scripts/tools.sh

scivia=$(build_scivia)
make_scratch

cases=0
feed() {
  local report
  report=$(once "$scivia" verify "$@" --only fuzz:: --seed 2 --json) || { echo "$report" && return 1; }
  echo "$*: $(from_json '[(p["name"], p["cases"], p.get("notes", [])) for p in r["properties"]]' <<<"$report")"
  cases=$((cases + $(from_json 'sum(p["cases"] for p in r["properties"])' <<<"$report")))
}
feed examples/ring.yaml --cases 60
feed examples/axi.yaml --cases 200
feed examples/axi.yaml --set 'topology.torus=[2, 2]' --cases 60
feed examples/coherent.yaml --cases 60
feed examples/torus.yaml --cases 5
feed examples/switched.yaml --cases 10
feed examples/xilinx7.yaml --cases 15
feed examples/smallest.yaml --cases 30
figure 'Cases of random input to whole nodes' "$cases"

# rejects PROPERTY MODULE EDIT ARGS...: a case of the property fails once sed has made the edit to
# the module, and passes without it.
rejects() {
  local file=$scratch/broken/rtl/lab_$2.v status=0 report replay
  rm -rf "$scratch/broken"
  "$scivia" gen "${@:4}" -o "$scratch/broken" >/dev/null
  sed -i.sound "$3" "$file"
  ! cmp -s "$file" "$file.sound" || { echo "$3 changes nothing in $2" && return 1; }
  report=$("$scivia" verify "${@:4}" --rtl "$scratch/broken" --only "$1" --cases 40 --shrink-time 0 --json) ||
    status=$?
  echo "$report"
  ((status == 1))
  replay=$(grep -oP -m 1 -- '--replay \K\S+' <<<"$report")
  "$scivia" verify "${@:4}" --replay "$replay"
}
pcie=(examples/ring.yaml --set topology.ring=2)
axi=(examples/axi.yaml --set 'topology.torus=[2, 2]')
once rejects fuzz::noise framer 's/intact = !(|crc_remainder) && /intact = /' "${axi[@]}"
once rejects fuzz::forged_packets axi_gate 's/ && is_permitted;/;/' "${axi[@]}"
once rejects fuzz::forged_errands routing_registers 's/locked <= access/locked <= locked || access/' "${axi[@]}"
once rejects fuzz::forged_packets inspector "s/context_node == header_source/1'b1/" "${pcie[@]}"
once rejects fuzz::any_tlp inquiry_decoder 's/ && !word_broken//' "${pcie[@]}"
once rejects fuzz::a_new_driver outbox 's/SEND)) filled/SEND) \&\& (|access_value)) filled/' "${pcie[@]}"
for property in fuzz::doorbells fuzz::forged_completions; do
  once rejects "$property" resident_entries_judge "s/claim_tag == entry_tag/1'b1/" "${pcie[@]}"
done
once rejects link::start_up::false_candidate start_up 's/ && !forgetting;/;/' "${pcie[@]}"

# The parsers are safe Rust, so a sanitizer would add nothing, and it needs a nightly compiler.
need_cargo_fuzz
build=(--sanitizer none)
cargo fuzz build "${build[@]}"
parse() {
  mkdir -p "$scratch/$1"
  cargo fuzz run "${build[@]}" "$1" "$scratch/$1" -- \
    -runs="$2" -seed=1 -max_len=4200 -timeout=120 -verbosity=0 -print_final_stats=1
}
inputs=0
for target in $(cargo fuzz list); do
  case $target in
    configurations | overrides | boards | scripts | units) runs=100000 ;;
    *) runs=1000000 ;;
  esac
  once parse "$target" "$runs"
  inputs=$((inputs + runs))
done
figure 'Inputs to the parsers' "$inputs"
