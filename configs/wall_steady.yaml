# An insulated concrete wall between a room at 20 C and air at -10 C, run to its steady state
#
# The resistances add up to 2.786 m2 K/W, so the flux settles at 10.768 W/m2.
# To stop as soon as it has, add `until: {steady: 1e-6}` to `time`.
equation: heat
grid: {spacing: 5 mm}
time: {end: 2880 h}
layers:   # from the room outwards
  - {name: concrete, thickness: 200 mm, conductivity: 1.8, density: 2400, heat_capacity: 1000}
  - {name: insulation, thickness: 100 mm, conductivity: 0.04, density: 30, heat_capacity: 1400}
  - {name: render, thickness: 5 mm, conductivity: 1, density: 1200, heat_capacity: 1500}
initial: {u: 20}
boundary:
  left: {type: convective, h: 1 / 0.13, ambient: 20}
  right: {type: convective, h: 25, ambient: -10}
probes:   # a probe may lie on a surface or an interface
  - {name: flux in, field: flux, x: 0}
  - {name: flux out, field: flux, x: 305 mm}
  - {name: inner surface, field: u, x: 0}
  - {name: concrete to insulation, field: u, x: 200 mm}
  - {name: insulation to render, field: u, x: 300 mm}
  - {name: outer surface, field: u, x: 305 mm}
output: {interval: 48 h, probe_every: 250}
