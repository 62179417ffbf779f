# A sine mode decays between two cold walls, as exp(-(mode pi)^2 t)
#
# `lockstep converge` shows the scheme's second order on it.
equation: heat
grid: {length: 1, cells: 40}
time: {end: 0.05}
parameters: {mode: 1}
material: {diffusivity: 1}
initial: {u: sin(mode * pi * x)}
boundary:
  left: {type: fixed, value: 0}
  right: {type: fixed, value: 0}
output: {frames: 6}
