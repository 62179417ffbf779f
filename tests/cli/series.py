"""Exact cross-sections of cylinders and spheres, for light and sound, by NumPy alone.

Each takes the size k r and the particle's properties relative to those of the medium round it.
It returns the cross-sections of scattering and absorption, over the particle's shadow.
"""

import numpy as np

NODES, WEIGHTS = np.polynomial.legendre.leggauss(200)


def integral(function, end):
    return function(end * (NODES + 1) / 2) @ WEIGHTS * end / 2


def hankel(order, x):
    """J + iY for a real x, by Schlaefli's integrals."""

    def tail(t):
        both = np.exp(order * t) + np.exp(-order * (t + 1j * np.pi))
        return both * np.exp(-x * np.sinh(t))

    turning = integral(lambda a: np.exp(1j * (x * np.sin(a) - order * a)), np.pi)
    return (turning - 1j * integral(tail, np.arcsinh((60 + 8 * abs(order)) / x))) / np.pi


def log_derivative(order, z):
    """J'(z) / J(z), by its continued fraction."""
    ratio = 0
    for above in order + np.arange(int(abs(z)) + 40, 0, -1):
        ratio = 1 / (2 * above / z - ratio)
    return order / z - ratio


def partial_wave(order, power, x, index, weight):
    """What one order scatters and absorbs.

    Its radial part is x^power times a Bessel function. That is continuous, and so is its slope over
    `weight`. So a weight of 0 holds the field at 0 on the surface, and one of infinity its slope.
    """
    h = hankel(order, x)
    slope = hankel(order - 1, x) + (power - order) / x * h
    inner = index * log_derivative(order, index * x) + power / x
    outer = h if weight == 0 else slope - inner * (1 / weight) * h
    regular = h.real if weight == 0 else slope.real - inner * (1 / weight) * h.real
    share = regular / outer
    return np.array([abs(share) ** 2, share.real - abs(share) ** 2])


def orders(x):
    return range(1, int(x + 4 * x ** (1 / 3)) + 4)


def for_each_point(function):
    return lambda *arguments: np.array([function(*own) for own in np.broadcast(*arguments)]).T


@for_each_point
def cylinder(x, index, weight):
    """The weight is mu for Ez, epsilon for Hz, and the density for sound."""
    rest = sum(partial_wave(n, 0, x, index, weight) for n in orders(x))
    return 2 / x * (partial_wave(0, 0, x, index, weight) + 2 * rest)


@for_each_point
def mie_sphere(x, epsilon):
    waves = [(n, weight) for n in orders(x) for weight in (1, epsilon)]
    index = np.sqrt(epsilon + 0j)
    return 2 / x**2 * sum((2 * n + 1) * partial_wave(n + 0.5, 0.5, x, index, w) for n, w in waves)


@for_each_point
def fluid_sphere(x, index, density):
    waves = [(2 * n + 1) * partial_wave(n + 0.5, -0.5, x, index, density) for n in [0, *orders(x)]]
    return 4 / x**2 * sum(waves)
