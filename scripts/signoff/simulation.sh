#!/usr/bin/env bash
# Whole clusters, at more length and with more builds than the tests can afford.
# Runs no property and no test.
source scripts/common.sh

scivia=$(build_scivia)
workloads=(pingpong stream uniform hotspot alltoall)
ops=(send rdma-write rdma-read store load atomic)

# Prints the size $2, unless the op $1 cannot have it.
size_for() { if [[ $1 == atomic ]]; then echo 8; else echo "$2"; fi; }

# Prints the report of a run on a ring of $1. If the run is not ok, fails and shows it.
sim() {
  local report
  report=$(once "$scivia" sim examples/ring.yaml --set "topology.ring=$1" "${@:2}") ||
    { echo "FAILED on a ring of $*" "$report" >&2; return 1; }
  echo "$report"
}

echo "Each key changes what happens."
outcome() {
  sim 3 --set transport.timeout=16us --set via.tlb.entries=8 "$@" \
    --workload alltoall --op rdma-write --size 4KiB --count 2 --stall 1@3000 | grep -E '^(digest|stall)'
}
plain=$(outcome)
for key in clock=150MHz link.cable=3 link.input_slots=1 link.output_slots=1 link.go_bits=false \
  transport.timeout=24us host.latency=300ns via.tlb.entries=4 via.tlb.ways=1; do
  changed=$(outcome --set "$key")
  [[ $changed != "$plain" ]] || { echo "FAILED: $key changes nothing" >&2; exit 1; }
done

echo "Every workload delivers everything at a bit error rate of 1e-5."
for nodes in 2 3 5 8; do
  for workload in "${workloads[@]}"; do
    for op in "${ops[@]}"; do
      for size in 8 4KiB; do
        sim "$nodes" --workload "$workload" --op "$op" --size "$(size_for "$op" "$size")" \
          --count 20 --ber 1e-5 >/dev/null
      done
    done
  done
done

echo "Random mixes of faults lose, repeat, damage and reorder nothing."
sizes=(1 8 100 700 5000) floating=(zeros ones noise) rates=(0 1e-5 1e-4)
faults=(cut kill stall) repairs=(mend reset resume)
for seed in {1..300}; do
  RANDOM=$seed
  op=${ops[RANDOM % 6]} size=${sizes[RANDOM % 5]}
  options=(--seed "$seed" --workload "${workloads[RANDOM % 5]}" --op "$op"
    --size "$(size_for "$op" "$size")" --count 12 --floating "${floating[RANDOM % 3]}" --ber "${rates[RANDOM % 3]}")
  for _ in 1 2; do
    kind=$((RANDOM % 3)) start=$((RANDOM % 4000)) subject=$((RANDOM % 4))
    ((kind > 0)) || subject=x0
    options+=("--${faults[kind]}" "$subject@$start")
    # Some last longer than the timeout of 7,500 cycles, and some for ever.
    ((RANDOM % 5 == 0)) || options+=("--${repairs[kind]}" "$subject@$((start + (RANDOM >> (RANDOM % 8))))")
  done
  sim 4 --set transport.timeout=60us "${options[@]}" >/dev/null
done

# Like `sim`, on the topology $1.
fabric() {
  local report
  report=$("$scivia" sim - "${@:2}" <<<"topology: $1") || { echo "FAILED on $*" "$report" >&2; return 1; }
}

echo "Every pair delivers on small, odd and irregular topologies."
star='{rings: {a: [0, 1], b: [0, 2, 3], c: [0, 4], d: [0, 5, 6]}, switches: [0]}'
loop='{rings: {a: [0, 1, 2], b: [2, 3, 4], c: [4, 5, 0]}}'
for topology in '{torus: [2, 2]}' '{torus: [5, 3]}' '{torus: [2, 1, 3]}' '{torus: [3, 2, 3]}' "$star" "$loop"; do
  for op in send rdma-read store; do
    fabric "$topology" --workload alltoall --op "$op" --size 700 --count 2 --ber 1e-6
  done
done

echo "One cut ring of a torus fails nothing, whichever way it is routed round."
reroutes=(both hardware manager)
cut_each() {
  local ring start
  for ring in "${@:2}"; do
    start=$((RANDOM % 6000))
    fabric "{torus: $1}" --seed "$RANDOM" --workload alltoall --op "${ops[RANDOM % 3]}" --size 700 --count 6 \
      --rate 1 --reroute "${reroutes[RANDOM % 3]}" --floating "${floating[RANDOM % 3]}" \
      --cut "$ring@$start" --mend "$ring@$((start + RANDOM))"
  done
}
RANDOM=1
cut_each '[2, 2]' {x,y}{0,1}
cut_each '[3, 3]' {x,y}{0..2} {x,y}{0..2} {x,y}{0..2}
cut_each '[5, 3]' x{0..2} y{0..4}
cut_each '[2, 2, 2]' {x,y,z}{0..3} {x,y,z}{0..3}
cut_each '[3, 2, 3]' x4 y0 y7 z0 z5

echo "Random mixes of faults on a torus fail only what they excuse."
for seed in {1..30}; do
  RANDOM=$seed
  rings=({x,y}{0..2}) modes=(both hardware manager none)
  options=(--seed "$seed" --workload uniform --op "${ops[RANDOM % 3]}" --size 700 --count 12 --reroute "${modes[RANDOM % 4]}")
  for _ in 1 2; do
    kind=$((RANDOM % 3)) start=$((RANDOM % 4000)) subject=$((RANDOM % 9))
    ((kind > 0)) || subject=${rings[RANDOM % 6]}
    options+=("--${faults[kind]}" "$subject@$start")
    ((RANDOM % 5 == 0)) || options+=("--${repairs[kind]}" "$subject@$((start + (RANDOM >> (RANDOM % 8))))")
  done
  fabric '{torus: [3, 3]}' "${options[@]}"
done

echo "One wave file takes nodes and switches."
wave=$(mktemp --suffix .fst)
fabric "$star" --from 1 --to 6 --count 1 --wave "$wave"
[[ -s $wave ]]
rm "$wave"
