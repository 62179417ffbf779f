equation: heat
precision: f32
x-brick: &brick {conductivity: 0.7, density: 1800, heat_capacity: 840}
parameters: {insulation: 10 cm, total: insulation + 0.2, day: 24 h}
grid: {spacing: 5 mm, origin: -1 cm}
time: {end: 10*day, cfl: 0.5, until: {steady: 1.0e-6}}
material: {diffusivity: 1.0e-6*(1 + x), heating: 3}
layers:
  - <<: *brick
    name: "outer leaf"
    thickness: total - insulation
    contact_resistance: 0.01
    initial: {u: 5}
  - repeat: 2
    layers:
      - {thickness: insulation/2, material: {diffusivity: 1.0e-6}}
  - {from: 0, to: 1 cm, diffusivity: 2.0e-6}
initial: {u: {random: {seed: 7}}}
boundary:
  left: {type: fixed, value: "t < 1 h ? 0 : 20"}
  right: {type: convective, h: 25, ambient: 10*sin(2*pi*t/day)}
sources:
  - {from: 0, to: 1 cm, value: 100}
probes:
  - {name: surface, field: flux, x: 0}
sweep:
  insulation: {from: 5 cm, to: 20 cm, points: 4}
output: {file: wall.h5, interval: 1 h, probe_every: 10, compression: 4, fields: false}
checkpoint: {every: 1000, wall_time: 10 min}
run: {backend: cpu, devices: [0, 0], streams: 2, threads: 2, fuse: 8, memory_limit: 2 GiB}
#set layers.1.layers.0.material.diffusivity=2e-6
#set time.steps=5
#set boundary.left={type: flux, value: 3}
