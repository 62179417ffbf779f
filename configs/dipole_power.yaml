# The power that a short dipole radiates into open space
#
# Monitors are divided by the source's spectrum, so one pulse gives the power of a moment of 1 A m
# at each frequency. It is eta0 k^2 / (12 pi), or 175.6 W at 200 MHz.
equation: maxwell
parameters: {dx: 5 cm, box: 60 cm, lowest: 150 MHz, highest: 300 MHz}
grid: {length: [1.8 m, 1.8 m, 1.8 m], origin: -0.9 m, spacing: dx}
time: {end: 70 ns, dt: 0.5*dx/299792458}
boundary: absorbing   # 12 cells beyond each wall
sources:
  - at: [0, 0, dx/2]   # the middle of an edge, where Ez lies
    field: Ez
    value: {pulse: {from: lowest, to: highest}}
monitors:
  - name: radiated
    type: flux
    from: [-box, -box, -box]
    to: [box, box, box]
    frequencies: {from: lowest, to: highest, points: 7}
  - {name: pattern, type: field, fields: Ez, from: [-0.9, 0, -0.9], to: [0.9, 0, 0.9], frequencies: highest}
output: {fields: false}
