# A sweep: a wall's response to the daily cycle, for 2 to 30 cm of insulation
#
# The variants differ in their number of cells, so /x has a row for each, padded with NaN.
equation: heat
grid: {spacing: 5 mm}
time: {end: 240 h, dt: 7.5 s}
parameters: {day: 24 h, insulation: 100 mm}
sweep:
  insulation: {from: 20 mm, to: 300 mm, points: 15}
layers:   # from the room outwards
  - {name: concrete, thickness: 200 mm, conductivity: 1.8, density: 2400, heat_capacity: 1000}
  - {name: insulation, thickness: insulation, conductivity: 0.04, density: 30, heat_capacity: 1400}
  - {name: render, thickness: 5 mm, conductivity: 1, density: 1200, heat_capacity: 1500}
boundary:
  left: {type: convective, h: 1 / 0.13, ambient: 0}
  right: {type: convective, h: 25, ambient: 10 * sin(2 * pi * t / day)}
probes:
  - {name: flux, field: flux, x: 0}
output: {probe_every: 120}
