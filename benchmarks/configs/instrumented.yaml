# The headline grid with walls, two sources and ten probes that record every step
equation: heat
grid: {cells: 10_000_000, spacing: 1}
time: {steps: 1000, dt: 0.1}
material: {diffusivity: 1}
initial: {u: {random: {seed: 1}}}
boundary:
  left: {type: fixed, value: sin(t)}
  right: {type: convective, h: 0.5, ambient: cos(t)}
sources:
  - {x: 2.5e6, value: sin(3 * t)}
  - {from: 7e6, to: 7.0001e6, value: 0.01 * t}
probes:
  - {name: a, x: 0}
  - {name: b, x: 1e6}
  - {name: c, x: 2e6}
  - {name: d, x: 2.5e6}
  - {name: e, x: 4e6}
  - {name: f, x: 5e6, field: flux}
  - {name: g, x: 6e6}
  - {name: h, x: 7e6}
  - {name: i, x: 9e6}
  - {name: j, x: 1e7, field: flux}
