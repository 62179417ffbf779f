# NAFEMS T3: a steel bar with one end held at 0 C and the other driven by a sine
#
# The benchmark asks for the temperature 0.08 m from the cold end after 32 s. It is 36.603 C.
equation: heat
grid: {length: 0.1 m, cells: 100}
time: {end: 32 s}
parameters: {amplitude: 100, period: 80 s}
material: {conductivity: 35, density: 7200, heat_capacity: 440.5}
boundary:
  left: {type: fixed, value: 0}
  right: {type: fixed, value: amplitude * sin(2 * pi * t / period)}
probes:
  - {name: T, field: u, x: 0.08 m}
output: {frames: 33}
