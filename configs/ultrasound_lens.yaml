# A silicone lens focuses ultrasound of 1 MHz in water, in 2D
#
# Sound is slower in the rubber, so a convex lens converges it. Rays would meet 25 mm beyond the
# lens. With an aperture of only ten wavelengths the pressure peaks well before that.
equation: wave
parameters: {curvature: 12 mm, thickness: 3 mm, aperture: 14 mm, f: 1 MHz}
grid: {length: [40 mm, 20 mm], origin: [0, -10 mm], spacing: 0.0625 mm}
time: {end: 200 us, until: {decayed: 1e-6}}
material: {speed: 1480, density: 1000}
shapes:   # only a cap of this circle lies in the grid; its impedance is the water's
  - {name: lens, circle: {center: [thickness - curvature, 0], radius: curvature}, speed: 1000, density: 1480}
boundary: absorbing
sources:   # the transducer
  - {from: [0.25 mm, -aperture/2], to: [0.25 mm, aperture/2], value: {pulse: {from: 0.9*f, to: 1.1*f}}}
monitors:
  - {name: beam, type: field, fields: p, from: [0, -10 mm], to: [40 mm, 10 mm], frequencies: f}
  - {name: axis, type: field, fields: p, from: [0, 0], to: [40 mm, 0], frequencies: f}
output: {fields: [p]}
