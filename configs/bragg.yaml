# A Bragg mirror: eight pairs of quarter-wave layers on glass
#
# At the design wavelength it passes 0.13% of the light. No layer is a whole number of cells thick.
equation: maxwell
grid: {spacing: 5 nm}
parameters: {design: 550 nm}
layers:
  - repeat: 8
    layers:
      - {name: high, thickness: design/4/2.35, index: 2.35}
      - {name: low, thickness: design/4/1.46, index: 1.46}
spectrum: {from: 400 nm, to: 800 nm, points: 201, incident: {index: 1}, substrate: {index: 1.52}}
