# How much of a daily swing in outdoor temperature passes through a wall, and how late
#
# Each kelvin of swing sends 0.0606 W/m2 into the room, 8.1 hours later.
equation: heat
grid: {spacing: 5 mm}
time: {end: 2880 h}
parameters: {day: 24 h}
layers:   # from the room outwards
  - {name: concrete, thickness: 200 mm, conductivity: 1.8, density: 2400, heat_capacity: 1000}
  - {name: insulation, thickness: 100 mm, conductivity: 0.04, density: 30, heat_capacity: 1400}
  - {name: render, thickness: 5 mm, conductivity: 1, density: 1200, heat_capacity: 1500}
boundary:
  left: {type: convective, h: 1 / 0.13, ambient: 0}
  right: {type: convective, h: 25, ambient: sin(2 * pi * t / day)}
probes:
  - {name: flux, field: flux, x: 0}   # positive to the right, so negative into the room
output: {interval: 25 h, probe_every: 50}
