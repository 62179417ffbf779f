# A grating of dielectric ridges on glass: its reflectance and transmittance
#
# The grid holds one period, with vacuum on its left and the substrate on its right. Three orders
# travel in the glass, and T is their sum. With `polarization: Hz` the electric field crosses the
# ridges.
equation: maxwell
polarization: Ez
parameters: {period: 1 um, height: 600 nm, width: 500 nm, edge: 240 nm}
grid: {length: [height, period], spacing: 20 nm}
time: {cfl: 0.5*sqrt(2)}   # c dt / dx = 0.5
shapes:
  - {name: ridge, box: {from: [0, edge], to: [height, edge + width]}, epsilon: 4}
spectrum: {from: 1100 nm, to: 1350 nm, points: 11, substrate: {epsilon: 2.25}}
