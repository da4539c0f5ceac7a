#!/usr/bin/env bash
# The simulator is fast and large enough. The goals are for two idle cores.
# Runs no property and no test.
source scripts/common.sh

table=$(for part in bare parallel verilator large long; do
  once cargo bench --locked --features mpi --bench simulator -- "$part"
done)
echo "$table"
while IFS='|' read -r row relation goal; do
  figure "$row" "$(awk -F '\t' -v row="$row" '$1 == row { print $2 }' <<<"$table")" "$relation" "$goal"
done <<'END'
16 nodes, against the bare flat cluster|>=|0.8
16 nodes, against bare instances of one node|>=|0.8
64 nodes, two threads against one|>=|1.6
64 nodes, two ranks against one|>=|1.4
16 nodes, two threads against Verilator's|>|1
A node cycle's cost, 1,000 nodes against 8|<=|3
1,000 nodes, MiB|<=|4096
Their estimate against that|>=|1
Memory, a run ten times as long|<=|1.02
END
