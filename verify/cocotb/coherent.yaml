# The design of test_coherent_nodes.py. Icarus is slow, and small queues make a reset short.
name: lab
topology: {ring: 3}
link: {cable: 1, input_slots: 1, output_slots: 1}
transport: {timeout: 20000 cycles}
host: {bus: axi4, latency: 1 cycle, id_bits: 3, register_port: true}
coherence: {base: 0x8000_0000, size: 4KiB, cache_lines: 2}
