# A steel plate at 800 C is quenched on one face
#
# After 30 s the wetted face is at 58.1 C and the insulated one still at 523.1 C. The Biot number
# is 27, and dt is chosen with the wall's large h taken into account.
equation: heat
grid: {length: 20 mm, cells: 40}
time: {end: 30 s}
material: {conductivity: 15, density: 7900, heat_capacity: 477}
initial: {u: 800}
boundary:
  left: insulated
  right: {type: convective, h: 20000, ambient: 30}
probes:
  - {name: insulated face, field: u, x: 0}
  - {name: wetted face, field: u, x: 20 mm}
output: {interval: 1 s}
