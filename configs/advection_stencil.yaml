# Weights of your own: Lax-Wendroff advection carries a pulse once round a ring
#
# The new u is the weighted sum of the old, the leftmost neighbour first. Each step moves the pulse
# `courant` cells to the right. Above 1 the weights amplify, and Lockstep warns of it.
equation: stencil
grid: {cells: 400, spacing: 1}
parameters: {courant: 0.8}
time: {steps: 500}
weights:
  - courant * (courant + 1) / 2
  - 1 - courant^2
  - courant * (courant - 1) / 2
initial: {u: exp(-((x - 100) / 20)^2)}
boundary: periodic
output: {every: 10}
