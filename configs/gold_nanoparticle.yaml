# The plasmon resonance of a gold sphere, 80 nm across, in water
#
# Mie's series puts the peak of the extinction at 557 nm, and at 6.1 times the sphere's own area.
# A curved metal converges slowly on any grid of cubes; docs/shapes.md gives the errors.
equation: maxwell
precision: f32
parameters: {radius: 40 nm, n_medium: 1.33}
grid: {length: [2*radius, 2*radius, 2*radius], origin: -radius, cells: 20}
time: {until: {decayed: 1e-5}}
material: {index: n_medium}
shapes:
  - {name: gold, sphere: {center: [0, 0, 0], radius: radius}, preset: gold}
boundary: {all: {type: absorbing, cells: 6}}
scattering: {from: 450 nm, to: 700 nm, points: 51}
