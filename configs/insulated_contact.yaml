# Hot copper touches cool stainless steel, with both outer ends insulated
#
# The interface jumps to 86.5 C, as the two effusivities demand. In the end both blocks are at
# 58.17 C, the mean weighted by capacity. /totals/heat stays constant throughout.
equation: heat
grid: {spacing: 1 mm}
time: {end: 12000 s}
layers:
  - name: copper
    thickness: 50 mm
    conductivity: 401
    density: 8933
    heat_capacity: 385
    initial: {u: 100}
  - name: stainless
    thickness: 50 mm
    conductivity: 15
    density: 7900
    heat_capacity: 477
    initial: {u: 20}
boundary: {left: insulated, right: insulated}
probes:
  - {name: left end, field: u, x: 0}
  - {name: interface, field: u, x: 50 mm}
  - {name: right end, field: u, x: 100 mm}
output: {frames: 121, probe_every: 1000}
