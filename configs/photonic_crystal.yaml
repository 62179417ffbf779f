# The band gap of a photonic crystal: rows of alumina rods in air
#
# The grid holds one period across the wave, and `rows` along it. With E along the rods, the crystal
# reflects from about 8 to 13 GHz, where five rows pass as little as 0.1%. Each further row deepens
# the gap and adds a fringe beside it.
equation: maxwell
parameters: {a: 10 mm, radius: 0.2*a, rows: 5}
grid: {length: [rows*a, a], spacing: a/32}
shapes:
  - name: rods
    circle: {center: [a/2, a/2], radius: radius}
    epsilon: 8.9
    repeat: {count: [rows, 1], step: [a, a]}
spectrum: {from: 5 GHz, to: 16 GHz, points: 111}
