equation: maxwell
grid: {spacing: 2 nm}
layers:
  - {thickness: 35 nm, preset: gold}
  - thickness: 30 nm
    epsilon: 2
    mu: 1.5
    conductivity: 0.1
    drude: [{omega_p: sqrt(0.76)*wp, gamma: 53 meV}]
    lorentz: {delta_eps: 1, omega_0: 2*pi*500 THz, gamma: 1.0e+13}
    debye: [{delta_eps: 3, tau: 8 ps}]
time: {until: {decayed: 1.0e-9}}
initial: {E: 0, H: 0}
spectrum: {from: 400 nm, to: 800 nm, points: 11, incident: {index: 1}, substrate: fused_silica}
sweep: {wp: [8 eV, 9 eV]}
