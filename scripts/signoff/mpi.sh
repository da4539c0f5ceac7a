#!/usr/bin/env bash
# The MPI test programs print the same on MPICH and on scivia, and MPI meets its goals against VIPL.
# Runs no property and no test.
source scripts/common.sh

scivia=$(build_scivia)
make_scratch
pair=(examples/ring.yaml --set topology.ring=2)
torus=(examples/torus.yaml --set 'topology.torus=[2, 2]')

# Takes a program, its ranks, a setting of the library, and the options of `run`.
agrees() (
  cd "$scratch"
  mpiexec.mpich -n "$2" "./$1.mpich" >expected
  env "SCIVIA_MPI_$3" "$scivia" run "$OLDPWD/$4" "${@:5}" -n "$2" -- "./$1" | diff expected - >&2
  echo "$* agrees"
)

for program in messages datatypes collectives communicators errors pressure; do
  source=tests/cli/mpi/programs/$program.c
  "$scivia" cc -O1 "$source" -o "$scratch/$program"
  mpicc.mpich -O1 -w "$source" -o "$scratch/$program.mpich"
  for ranks in 2 3 4 5; do
    once agrees "$program" "$ranks" PROTOCOL=rput examples/ring.yaml
    once agrees "$program" "$ranks" PROTOCOL=rget "${pair[@]}" --ber 1e-5 --seed "$ranks"
  done
  once agrees "$program" 3 CREDITS=2 "${pair[@]}"
  once agrees "$program" 3 PIN_LIMIT=0 "${pair[@]}"
  once agrees "$program" 3 RDMA_THRESHOLD=0 "${pair[@]}"
  once agrees "$program" 3 SPIN=0 "${pair[@]}"
  # The first cut falls while the ranks connect.
  for cycle in 2000 15000; do
    once agrees "$program" 5 PROTOCOL=rput "${torus[@]}" --cut "x0@$cycle"
  done
done | tee "$scratch/log"
figure 'MPI runs that print what MPICH does' "$(grep -c 'agrees$' "$scratch/log")" '>=' 84

# Runs an example on the pair, and prints the word that lies $1 before the last of its output.
measure() {
  "$scivia" cc -O1 "examples/$2.c" -o "$scratch/example"
  "$scivia" run "${pair[@]}" -- "$scratch/example" "${@:3}" | awk "END { print \$(NF - $1) }"
}
ratio() { awk "BEGIN { printf \"%.3f\", $1 / $2 }"; }

vipl=$(once measure 1 c/latency) mpi=$(once measure 1 mpi/latency 8)
figure "MPI's latency, $mpi cycles, over VIPL's, $vipl" "$(ratio "$mpi" "$vipl")" '<=' 1.25
rdma=$(once "$scivia" sim "${pair[@]}" --workload stream --op rdma-write --size 1MiB --count 4 --json |
  from_json "round(r['bytes_per_cycle'], 3)")
for protocol in rput rget; do
  rate=$(export SCIVIA_MPI_PROTOCOL=$protocol && measure 3 mpi/bandwidth 1048576)
  figure "$protocol, $rate bytes a cycle, over RDMA's $rdma" "$(ratio "$rate" "$rdma")" '>=' 0.95
done
