# A rack: sixteen nodes on long cables, with deep queues and room for many processes.
name: rack
topology:
  ring: 16
link:
  cable: 12
  input_slots: 16
  output_slots: 16
transport:
  timeout: 10ms
via:
  contexts: 4096
  mailboxes: 32
  tlb: {entries: 1024, ways: 8}
window: {imports: 511, exports: 1024, export_size: 64MiB}
