# Nine nodes on a 3x3 torus: each is on an X ring and a Y ring, and routes round any one dead ring.
name: lab
topology:
  torus: [3, 3]
