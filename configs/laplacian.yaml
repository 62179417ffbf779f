# The headline problem: 1000 steps of the 1D Laplacian on ten million cells
#
# Each step is u[i] += 0.1 * (u[i-1] - 2 u[i] + u[i+1]), with zeros beyond both ends.
equation: heat
grid: {cells: 10_000_000, spacing: 1}
time: {steps: 1000, dt: 0.1}
material: {diffusivity: 1}
initial: {u: {random: {seed: 1}}}     # uniform in [0, 1)
boundary: {left: padding, right: padding}
output: {file: laplacian.h5}
