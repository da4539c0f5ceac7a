#!/usr/bin/env bash
# narrow and stream keep their promises in every shape, their rates, and their size and speed.
source scripts/common.sh

scivia=$(build_scivia)

for link in 'phy: narrow' 'phy: narrow, lanes: 2' 'phy: narrow, lanes: 8, bit_cycles: 3' \
  'phy: stream' 'phy: stream, user_clock: 40MHz' 'phy: stream, user_clock: 400MHz, pause: 4us, cable: 60'; do
  for members in 2 8; do
    echo "On a ring of $members, with {$link}."
    once "$scivia" verify examples/axi.yaml --set "link={$link}" --set "topology.ring=$members" \
      --only slow_phy:: --cases 5 --seed 2
  done
done

# Fails unless the Python expression $1 holds for the report `r` on standard input.
holds() { from_json "r, $1" | grep ', True)$'; }

while read -r phy latency rate; do
  design=(examples/axi.yaml --set "link.phy=$phy")
  echo "The figures of $phy."
  # So seldom that no store waits behind the last one's echoes.
  once "$scivia" sim "${design[@]}" --ppm 200 --workload stream --size 8 --rate 0.002 --count 30 --json |
    holds "r['latency_cycles']['min'] <= $latency"
  once "$scivia" sim "${design[@]}" --ppm 200 --workload stream --size 2KiB --count 30 --json |
    holds "r['bytes_per_cycle'] >= $rate and r['counters']['resends'] == 0"
  once "$scivia" synth "${design[@]}" --block phy --json | holds "r['fmax_mhz'] >= 170 and r['luts'] <= 750"
  echo "A torus of $phy, which loses a ring."
  once "$scivia" sim "${design[@]}" --set 'topology.torus=[2,2]' --ppm 200 --workload alltoall \
    --size 256 --count 10 --cut x0@500 --ber 1e-6
  once "$scivia" verify "${design[@]}" --only axi_cluster --only link::
done <<'END'
stream 115 5.6
narrow 190 0.375
END
