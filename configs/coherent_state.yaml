# A coherent state swings in a harmonic potential without changing its shape
#
# /totals/mean_x follows 3 cos(omega t), as a classical particle would.
equation: schrodinger
units: natural
grid: {origin: -10, length: 20, spacing: 0.025}
parameters: {omega: 1, periods: 5}
time: {end: periods * 2 * pi / omega}
material: {mass: 1, potential: (omega * x)^2 / 2}
initial: {psi: {packet: {x: 3, sigma: sqrt(1 / (2 * omega)), k: 0}}}   # the ground state, displaced
boundary: {left: wall, right: wall}
output: {frames: 100 * periods + 1}
