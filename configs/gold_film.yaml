# A free-standing gold film, 35 nm thick
#
# The preset has a Drude pole and five Lorentz poles. The film is 17.5 cells thick, so its last
# cell gets half of each pole's strength.
equation: maxwell
grid: {spacing: 2 nm}
layers:
  - {name: gold, thickness: 35 nm, preset: gold}
spectrum: {from: 400 nm, to: 1000 nm, points: 201}
