# Steady heat flow through a square with a better conductor, a round rod, in its middle
#
# The square is one cell of a fibre composite. With 1 K across it, the flow in W/m equals the
# composite's conductivity in W/(m K), which Rayleigh's series puts at 1.8543. The rod's edge is not
# rounded to the grid, so the flow follows the radius within a cell.
equation: heat
parameters: {side: 64 mm, radius: 21.8 mm, k_rod: 10}
grid: {length: [side, side], spacing: 1 mm}
time: {end: 6000 s, dt: 0.02 s}
material: {conductivity: 1, density: 1000, heat_capacity: 1000}
shapes:
  - name: rod
    circle: {center: [side/2, side/2], radius: radius}
    conductivity: k_rod
    density: 1000
    heat_capacity: 1000
initial: {u: 0.5}
boundary:
  left: {type: fixed, value: 1}
  right: {type: fixed, value: 0}
  y: insulated
probes:
  - {name: flow, field: flux_x, from: [side, 0], to: [side, side]}
output: {probe_every: 1000}
