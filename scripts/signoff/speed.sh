#!/usr/bin/env bash
# `verify` is quick enough for daily use. The goals are for two idle cores.
source scripts/common.sh

table=$(cargo bench --locked --bench verify)
echo "$table"
while read -r row goal; do
  figure "verify of a ring, $row, seconds" "$(awk -v row="$row" '$1 == row { print $2 }' <<<"$table")" '<' "$goal"
done <<'END'
plain 120
--formal 600
--coverage 600
END
