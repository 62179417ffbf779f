# One fin of a processor's heat sink: four heat pipes warm it, and a fan cools both faces
#
# The fin is one cell thick, so its faces are the walls in z. The pipes bring it `power`, in W, and
# in the steady state half of that leaves by each face. Its middle is then half as far above the air
# as the pipes are.
equation: heat
parameters: {power: 2, h: 40, thickness: 0.4 mm, radius: 3 mm}
grid: {length: [120 mm, 50 mm, thickness], cells: [96, 40, 1]}
time: {end: 90 s}
material: {conductivity: 200, density: 2700, heat_capacity: 900}   # aluminium
shapes:
  - name: pipes
    cylinder: {center: [20 mm, 15 mm, 0], radius: radius}
    repeat: {count: [2, 2, 1], step: [80 mm, 20 mm, 0]}
    conductivity: 400
    density: 8900
    heat_capacity: 385
    heating: power/(4*pi*radius^2*thickness)   # W/m3
initial: {u: 25}
boundary:
  all: insulated
  z: {type: convective, h: h, ambient: 25}
probes:
  - {name: pipe, at: [20 mm, 15 mm, thickness/2]}
  - {name: middle, at: [60 mm, 25 mm, thickness/2]}
  - {name: loss, field: flux_z, from: [0, 0, thickness], to: [120 mm, 50 mm, thickness]}
output: {slice: {z: thickness/2}, probe_every: 200}
