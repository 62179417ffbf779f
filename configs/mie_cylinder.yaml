# How much light a dielectric cylinder scatters, in 2D
#
# The cross-section is a width, in m. With `polarization: Hz` the electric field crosses the surface.
equation: maxwell
polarization: Ez
parameters: {radius: 400 nm, permittivity: 4}
grid: {length: [1 um, 1 um], origin: -500 nm, spacing: 25 nm}
time: {cfl: 0.5*sqrt(2)}   # c dt / dx = 0.5
shapes:
  - {name: cylinder, circle: {center: [0, 0], radius: radius}, epsilon: permittivity}
scattering: {from: 1000 nm, to: 1500 nm, points: 21}
