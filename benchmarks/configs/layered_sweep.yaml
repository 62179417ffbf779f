# 4,096 variants of a three-layer slab with a swinging wall temperature
equation: heat
grid: {cells: 2000}
time: {steps: 20_000, dt: 0.2}
parameters: {split: 700, middle: 0.3}
sweep:
  split: {from: 400, to: 900, points: 64}
  middle: {from: 0.1, to: 0.9, points: 64}
layers:
  - {thickness: split, diffusivity: 1}
  - {thickness: 1500 - split, diffusivity: middle}
  - {thickness: 500, diffusivity: 0.7}
initial: {u: 1 + sin(x / 50)}
boundary:
  left: {type: fixed, value: sin(t / 100)}
  right: insulated
