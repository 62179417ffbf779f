# A sweep: a two-layer anti-reflection coating on glass, over 64 x 64 thicknesses
#
# /spectrum/R has a row for each of the 4096 variants; /sweep holds their thicknesses.
equation: maxwell
grid: {spacing: 5 nm}
parameters: {outer: 100 nm, inner: 80 nm}
sweep:
  outer: {from: 40 nm, to: 166 nm, points: 64}
  inner: {from: 60 nm, to: 186 nm, points: 64}
layers:
  - {name: low, thickness: outer, index: 1.38}
  - {name: high, thickness: inner, index: 1.7}
spectrum: {from: 400 nm, to: 800 nm, points: 201, incident: {index: 1}, substrate: {index: 1.52}}
output: {fields: false}
