# The least hardware that still carries messages: two nodes, and one of everything.
name: tiny
topology:
  ring: 2
link:
  cable: 1
  input_slots: 1
  output_slots: 1
via:
  contexts: 1
  mailboxes: 1
  tlb: {entries: 1, ways: 1}
window: {imports: 1, import_size: 8KiB, exports: 1, export_size: 4KiB}
