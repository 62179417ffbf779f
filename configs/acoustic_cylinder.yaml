# How much sound a cylinder of a dense, slow fluid scatters in water
#
# The cross-section is a width, in m. It passes the cylinder's own 32 mm at 25 kHz.
equation: wave
parameters: {radius: 16 mm, c: 1050, rho: 1900}
grid: {length: [40 mm, 40 mm], origin: -20 mm, spacing: 1 mm}
time: {dt: 0.5*(1 mm)/1500}
material: {speed: 1500, density: 1000}
shapes:
  - {name: cylinder, circle: {center: [0, 0], radius: radius}, speed: c, density: rho}
scattering: {from: 20 kHz, to: 50 kHz, points: 21}
