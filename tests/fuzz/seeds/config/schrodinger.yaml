equation: schrodinger
units: natural
grid: {cells: 100, length: 20}
time: {end: 1}
material: {mass: 1, potential: x^2/2}
layers:
  - {from: 1, to: 2, potential: 3, initial: {psi: {re: 0, im: 1}}}
initial: {psi: {packet: {x: 5, sigma: 1, k: 2}}}
boundary: wall
probes:
  - {name: beyond, from: 10, to: 20}
output: {frames: 10}
