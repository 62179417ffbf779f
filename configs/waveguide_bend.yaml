# How much light a silicon waveguide carries round a tight bend, in 2D
#
# The transmission is the power of `out` over that of `in`: 0.92 at 1550 nm. The rest radiates from
# the bend, the more so the longer the wavelength. The core has the effective index of a thin slab.
equation: maxwell
parameters: {radius: 1 um, width: 400 nm, n_core: 2.85, n_cladding: 1.44, reach: 800 nm}
grid: {length: [5.5 um, 5.5 um], origin: [-3 um, -2.5 um], spacing: 25 nm}
time: {end: 1 ps, until: {decayed: 1e-8}}
shapes:   # a later shape wins, so these cut a quarter of a ring out of a disc
  - {name: cladding, box: {from: [-3 um, -2.5 um], to: [2.5 um, 3 um]}, index: n_cladding}
  - {name: bend, circle: {center: [0, 0], radius: radius + width/2}, index: n_core}
  - {circle: {center: [0, 0], radius: radius - width/2}, index: n_cladding}
  - {box: {from: [-3 um, -2.5 um], to: [0, 3 um]}, index: n_cladding}
  - {box: {from: [0, 0], to: [2.5 um, 3 um]}, index: n_cladding}
  - {name: input, box: {from: [-3 um, -radius - width/2], to: [0, -radius + width/2]}, index: n_core}
  - {name: output, box: {from: [radius - width/2, 0], to: [radius + width/2, 3 um]}, index: n_core}
boundary: absorbing   # the guides touch it, and so go on into it
sources:
  - from: [-2.7 um, -radius - reach]
    to: [-2.7 um, -radius + reach]
    profile: exp(-((y + radius)/(0.65*width))^2)   # close to the guide's first mode
    value: {pulse: {from: 1300 nm, to: 1800 nm}}
monitors:
  - name: in
    type: flux
    from: [-1 um, -radius - reach]
    to: [-1 um, -radius + reach]
    wavelengths: &band {from: 1300 nm, to: 1800 nm, points: 21}
  - {name: out, type: flux, from: [radius - reach, 2.5 um], to: [radius + reach, 2.5 um], wavelengths: *band}
  - {name: light, type: field, fields: Ez, from: [-3 um, -2.5 um], to: [2.5 um, 3 um], wavelengths: 1550 nm}
output: {fields: [Ez]}
