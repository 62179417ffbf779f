# Interference fringes of a slab of fused silica, 1 um thick
#
# The preset is a Sellmeier fit: three lossless poles, so R + T = 1.
equation: maxwell
grid: {spacing: 5 nm}
layers:
  - {name: silica, thickness: 1000 nm, preset: fused_silica}
spectrum: {from: 400 nm, to: 800 nm, points: 201}
