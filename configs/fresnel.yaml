# Reflection from bare silicon in the near infrared
#
# R is ((n - 1) / (n + 1))^2 = 0.3064 at every wavelength.
equation: maxwell
grid: {spacing: 10 nm}
layers: []
spectrum: {from: 1200 nm, to: 1700 nm, points: 201, incident: {index: 1}, substrate: {index: 3.48}}
