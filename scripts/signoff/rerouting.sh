#!/usr/bin/env bash
# The hardware's tables on more shapes, the longest pause when a ring of a 3x3 torus is cut, and the
# managers' repairs of larger tori.
source scripts/common.sh

scivia=$(build_scivia)
longest_allowed=10000

for shape in 2,2 2,5 4,4 1,3,4 2,2,2 3,2,4 12,12 16,16,16; do
  echo "The tables of a torus of $shape."
  once "$scivia" verify examples/torus.yaml --set "topology.torus=[$shape]" --cases 2 \
    --only rerouting::presets --only rerouting::installing
done
once "$scivia" verify examples/switched.yaml --only rerouting --cases 4
once "$scivia" verify examples/torus.yaml --only rerouting --cases 12 --seed 2

# Takes an op, how a cut cable reads, a ring, and a cycle, size and count with colons between.
stall() {
  local cycle size count
  IFS=: read -r cycle size count <<<"$4"
  once "$scivia" sim examples/torus.yaml --workload alltoall --op "$1" --size "$size" --count "$count" \
    --reroute hardware --floating "$2" --cut "$3@$cycle" --seed "$cycle" --json | from_json "r['longest_stall_cycles']"
}
for op in rdma-write rdma-read; do
  longest=0
  for ring in x0 x1 x2 y0 y1 y2; do
    for floating in zeros ones noise; do
      for run in 1000:4KiB:3 2345:1KiB:8 4567:4KiB:3; do
        cycles=$(stall "$op" "$floating" "$ring" "$run")
        echo "$op $floating $ring $run: $cycles"
        ((cycles > 0))
        ((cycles <= longest)) || longest=$cycles
      done
    done
  done
  figure "Longest stall in 54 cuts of one ring, $op, cycles" "$longest" '<=' "$longest_allowed"
done

# A run fails if a pair that is still connected gets an error.
echo "The longest wait for the managers, and the default timeout, in cycles."
while read -r shape options; do
  design=(examples/torus.yaml --set "topology.torus=[$shape]")
  timeout=$("$scivia" check "${design[@]}" | sed -n 's/.*In cycles: timeout \([0-9]*\).*/\1/p')
  # shellcheck disable=SC2086 # These are several words.
  wait=$("$scivia" sim "${design[@]}" --workload alltoall --count 2 $options </dev/null |
    sed -n 's/^latency .* max \([0-9]*\) cycles/\1/p')
  printf '%-6s %-50s %7d %7d\n' "$shape" "$options" "$wait" "$timeout"
  ((wait > longest_allowed)) || { echo "FAILED: no pair needed the managers" >&2; exit 1; }
done <<'CASES'
3,3 --kill 0@300
4,4 --kill 0@300
5,5 --kill 0@300
3,3,3 --kill 0@300
2,2,2 --kill 0@300 --reroute manager
4,4 --kill 5@300
4,4 --cut y0@300 --cut y1@300
2,2,2 --cut x0@300 --cut z1@300 --reroute manager
5,5 --cut y0@300 --cut y1@300
3,3,3 --cut z0@300 --cut z3@300
CASES

echo "Stores across two cuts, while one host makes none and so can lead."
flows=()
for from in {0..7}; do
  for to in {0..8}; do ((from == to)) || flows+=(--flow "$from:$to"); done
done
once "$scivia" sim examples/torus.yaml --workload stream "${flows[@]}" --op store --size 256 --count 24 \
  --cut y0@300 --cut y1@300 | grep -E '^(messages|latency|result)'

echo "With no rerouting, the 30 pairs whose requests or answers use a cut ring get errors."
once "$scivia" sim examples/torus.yaml --workload alltoall --count 1 --reroute none --cut y1@0 |
  grep '72 sent, 42 delivered, 30 failed'
