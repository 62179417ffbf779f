# 100 layered cells for three million steps; plain_loops.cpp holds the same problem
equation: heat
grid: {cells: 100}
time: {steps: 3e6, dt: 0.0001}
parameters: {middle: 0.25}
layers:
  - {thickness: 30, diffusivity: 1}
  - {thickness: 40, diffusivity: middle}
  - {thickness: 30, diffusivity: 0.5}
initial: {u: x}
boundary: padding
