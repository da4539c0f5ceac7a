#!/usr/bin/env bash
# The mailbox meets its goals against the other protocols, and works at every count of mailboxes.
source scripts/common.sh

scivia=$(build_scivia)

# Takes a figure and a protocol, and reads the report of one ring.
measured() {
  from_json "next(round(it['measured']['$1'], 3) for it in r['results'] if it['protocol'] == '$2')"
}
compare() { once "$scivia" protocols examples/ring.yaml --threads 2 --json "$@"; }

near=$(compare --nodes 2 --only mailbox | measured round_trip mailbox)
far=$(compare --nodes 48 --only mailbox | measured round_trip mailbox)
# A message and its answer pass each further node once, with its cable.
figure 'Round trip at 48 nodes, less that at 2' "$(awk "BEGIN { print $far - $near }")" '<=' $((46 * 5))

sixteen=$(compare --nodes 16)
rate=$(measured fan_in mailbox <<<"$sixteen")
for protocol in slots packed ring send; do
  figure "Fan-in of 15, against $protocol" "$rate" '>=' "$(measured fan_in "$protocol" <<<"$sixteen")"
done
figure 'Fairness of that fan-in' "$(measured fairness mailbox <<<"$sixteen")" '>=' 0.95
slow=$(compare --nodes 16 --only mailbox --work 800 --count 64 | measured fairness mailbox)
figure 'The same, with a slow receiver and a full ring' "$slow" '>=' 0.95

for mailboxes in 3 32; do
  once "$scivia" verify examples/ring.yaml --set "via.mailboxes=$mailboxes" --only mailbox
done
