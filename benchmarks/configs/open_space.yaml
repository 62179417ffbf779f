# A dipole in a glass sphere in open space. With the absorbers, it has n cells along each axis.
equation: maxwell
precision: f32
units: natural
parameters: {n: 512, side: n - 24}
grid: {cells: [side, side, side], spacing: 1, origin: -side/2, smoothing: diagonal}
time: {steps: 240}
shapes: [{sphere: {center: [0, 0, 0], radius: side/4}, epsilon: 4}]
sources: [{at: [0, 0, 0.5], field: Ez, value: sin(2*pi*t/40)}]
boundary: absorbing
output: {fields: false}
