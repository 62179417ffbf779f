# A wave packet tunnels through a square barrier
#
# 23.4% gets through. A plane wave of the packet's mean k would give 22.1%.
equation: schrodinger
units: natural
grid: {origin: -150, length: 300, spacing: 0.05}
time: {end: 85}
material: {mass: 1}
layers:
  - {name: barrier, from: 0, to: 2, potential: 1}
initial: {psi: {packet: {x: -40, sigma: 5, k: 1.3}}}
boundary: {left: wall, right: wall}
probes:   # integrals of the density: the probability in a region
  - {name: transmitted, field: density, from: 2, to: 150}
  - {name: near left wall, field: density, from: -150, to: -140}
  - {name: near right wall, field: density, from: 140, to: 150}
output: {frames: 86, probe_every: 200}
