# Four FPGA nodes that share one coherent memory: 64 KiB of each, cached by all.
name: lab
topology:
  ring: 4
host:
  bus: axi4
  export:
    - {base: 0x0, size: 1MiB, access: rw}
coherence:
  base: 0x10_0000
  size: 64KiB
  cache_lines: 64
