equation: wave
grid: {cells: 4, length: 1}
time: {steps: 10, dt: 1 us}
material: {speed: 343, density: 1.2, damping: 5}
initial: {p: [0, 1, 1, 0], v: exp(-x^2)}
boundary: {left: rigid, right: {type: absorbing, cells: 20}}
sources:
  - {x: 0.5, value: sin(2*pi*5 kHz*t), direction: right}
output: {every: 2}
