# A pressure pulse in water meets steel
#
# The start splits into two pulses of height 1/2. Of the one that reaches the steel, 0.938 times
# the pressure comes back and 1.938 times goes on.
equation: wave
grid: {length: 1 m, spacing: 0.5 mm}
time: {end: 0.46 m / 1480}
parameters: {centre: 0.15 m, sigma: 10 mm}
layers:
  - {name: water, from: 0, to: 0.4 m, speed: 1480, density: 1000}
  - {name: steel, from: 0.4 m, to: 1 m, speed: 5900, density: 7850}
initial: {p: exp(-(x - centre)^2 / (2 * sigma^2))}
boundary: {left: absorbing, right: absorbing}
probes:
  - {name: water, field: p, x: 0.25 m}
  - {name: steel, field: p, x: 0.6 m}
output: {frames: 100}
