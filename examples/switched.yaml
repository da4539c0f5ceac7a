# Two rings of two hosts each, joined by node 4, a switch.
name: lab
topology:
  rings:
    a: [0, 1, 4]
    b: [2, 3, 4]
  switches: [4]
