# Ground-penetrating radar passes over a buried metal pipe
#
# Each variant is one place of the antennas, and together their traces show the pipe as a hyperbola.
# At its apex the echo comes 5.8 ns after the direct wave: 35 cm down and up at 12 cm/ns.
equation: maxwell
parameters: {depth: 40 cm, radius: 5 cm}
grid: {length: [1.6 m, 0.8 m], origin: [-0.8 m, -0.65 m], spacing: 1 cm}
time: {end: 18 ns}
shapes:
  - {name: soil, box: {from: [-0.8 m, -0.65 m], to: [0.8 m, 0]}, epsilon: 6, conductivity: 0.002}
  - {name: pipe, circle: {center: [0, -depth], radius: radius}, preset: pec}
boundary: absorbing   # the soil goes on into it
sources:
  - {at: [antenna - 5 cm, 2 cm], value: {ricker: {frequency: 500 MHz}}}
probes:
  - {name: receiver, at: [antenna + 5 cm, 2 cm]}
output: {fields: false}
sweep:
  antenna: {from: -60 cm, to: 60 cm, points: 25}
