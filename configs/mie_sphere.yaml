# The scattering cross-section of a dielectric sphere, which Mie's series gives exactly
equation: maxwell
parameters: {radius: 300 nm, n: 2}
grid: {length: [700 nm, 700 nm, 700 nm], origin: -350 nm, spacing: 25 nm}   # it need only hold the sphere
time: {cfl: 0.5*sqrt(3)}   # c dt / dx = 0.5
shapes: [{sphere: {center: [0, 0, 0], radius: radius}, index: n}]
scattering: {from: 1000 nm, to: 1500 nm, points: 21}
