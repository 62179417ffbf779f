#include "model/multidim/screening.hpp"

#include <algorithm>
#include <cmath>

#include "model/math.hpp"
#include "model/yee/cell.hpp"

namespace lockstep::multidim {
namespace {

// One side of a surface.
struct Phase {
  double share = 0;
  std::vector<double> means;
  double field = 1;      // over the region's mean field
  double screening = 0;  // by which a pole's strength raises the square of its resonance
};

// The first has the materials with the strongest poles, and the second all others.
std::array<Phase, 2> phases_of(Mixture& mixture, const Region& region, int slots) {
  const auto strength_of = [slots](const double* quantities) {
    return yee::Medium(quantities, slots).total_strength();
  };
  double strongest = 0;
  mixture.for_each_part(region, [&](int, const double* quantities, double) {
    strongest = greater(strongest, strength_of(quantities));
  });
  std::array<Phase, 2> phases;
  for (Phase& phase : phases) phase.means.resize(to_size(yee::columns(slots)));
  mixture.for_each_part(region, [&](int, const double* quantities, double share) {
    Phase& own = phases[strength_of(quantities) > 0.999 * strongest ? 0 : 1];
    own.share += share;
    for (std::size_t q = 0; q < own.means.size(); ++q) own.means[q] += share * quantities[q];
  });
  for (Phase& phase : phases) {
    for (double& mean : phase.means) mean = phase.share > 0 ? mean / phase.share : 0;
  }
  return phases;
}

}  // namespace

// A weak loss is the imaginary part of the permittivity, so it takes the slope of the same mean.
double screened_conductivity(Mixture& mixture, const Region& region, double permittivity) {
  double mean = 0, inverse = 0, along = 0, across = 0;
  mixture.for_each_part(region, [&](int, const double* quantities, double share) {
    const double own = quantities[yee::permittivity];
    mean += share * own;
    inverse += share / own;
    along += share * quantities[yee::conductivity];
    across += share * quantities[yee::conductivity] / square(own);
  });
  if (mean * inverse < 1 + 1e-9) return along;
  const double crossing = std::clamp((mean / permittivity - 1) / (mean * inverse - 1), 0.0, 1.0);
  return square(permittivity) * std::lerp(along / square(mean), across, crossing);
}

// This is Maxwell Garnett's formula. For one pole and a surface across E, it gives exactly the
// harmonic mean at every frequency.
void screen_poles(Mixture& mixture, const Region& region, std::size_t direction, int slots,
                  double* medium) {
  std::array<Phase, 2> phases = phases_of(mixture, region, slots);
  Phase &body = phases[0], &host = phases[1];
  if (lesser(body.share, host.share) < 1e-9) return;
  const auto excess = [&](std::size_t pole) { return body.means[pole] - host.means[pole]; };
  std::size_t chief = yee::first_pole;
  for (std::size_t pole = chief; pole < body.means.size(); pole += yee::pole_columns) {
    if (excess(pole) > excess(chief)) chief = pole;
  }
  const double crossing =
      mixture.normal_products(region, static_cast<int>(chief), medium[chief])[direction][direction];
  // On discs and spheres of metals, semiconductors and water, the square does best at a slant.
  const double depolarisation = square(crossing);
  const double inner = body.means[yee::permittivity], outer = host.means[yee::permittivity];
  body.screening =
      depolarisation * host.share / std::lerp(outer, inner, depolarisation * host.share);
  host.screening =
      depolarisation * body.share / std::lerp(inner, outer, depolarisation * body.share);
  body.field = 1 - body.screening * (inner - outer);
  host.field = (1 - body.share * body.field) / host.share;

  const auto weighted = [&](std::size_t q) {
    return body.share * square(body.field) * body.means[q] +
           host.share * square(host.field) * host.means[q];
  };
  medium[yee::permittivity] = outer + body.share * body.field * (inner - outer);
  medium[yee::conductivity] = weighted(yee::conductivity);
  for (std::size_t pole = yee::first_pole; pole < body.means.size(); pole += yee::pole_columns) {
    for (std::size_t q = pole; q < pole + yee::pole_columns; ++q) medium[q] = weighted(q);
    // What both sides have of a pole leaves no charge between them.
    const Phase& own = excess(pole) > 0 ? body : host;
    const bool is_debye = medium[pole + yee::weighted_resonance] < 0;
    medium[pole + (is_debye ? yee::weighted_rate : yee::weighted_resonance)] +=
        own.share * square(own.field * excess(pole)) * own.screening;
  }
}

}  // namespace lockstep::multidim
