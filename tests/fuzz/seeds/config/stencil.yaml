equation: stencil
grid: {cells: 9, spacing: 1}
time: {steps: 4}
weights: [0.25, 1/2, 0.25]
initial: 1
boundary: periodic
