# A sound pulse in air leaves through both ends
#
# About 1e-4 of it comes back. Nothing does with `cfl: 1`, and next to nothing from a matched
# layer: `{type: absorbing, cells: 20}`.
equation: wave
grid: {length: 2 m, spacing: 5 mm}
time: {end: 1.4 m / 343, cfl: 0.9}
parameters: {sigma: 50 mm}
material: {speed: 343, density: 1.2}
initial: {p: exp(-(x - 1)^2 / (2 * sigma^2))}
boundary: {left: absorbing, right: absorbing}
output: {frames: 57}
