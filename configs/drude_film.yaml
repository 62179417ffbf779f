# A free-standing film of a Drude metal, 30 nm thick
#
# Frequencies are angular, in rad/s; they may also be given in eV.
equation: maxwell
grid: {spacing: 2 nm}
layers:
  - thickness: 30 nm
    drude: [{omega_p: 1.37e16, gamma: 4.05e13}]
spectrum: {from: 400 nm, to: 1000 nm, points: 201}
