// The exact solutions, against figures that were computed by other methods.
#include <gtest/gtest.h>

#include "from_yaml.hpp"
#include "model/math.hpp"
#include "validation/exact/solutions.hpp"

namespace lockstep::exact {
namespace {

TEST(Exact, HeatMatchesEigenfunctionSeries) {
  const auto sine = [](Complex s) { return 100 * (pi / 40) / (s * s + square(pi / 40)); };
  EXPECT_NEAR(transient_heat(example("nafems_t3"), 0.08, 32, sine), 36.603115959, 1e-6);
  EXPECT_NEAR(transient_heat(example("quench"), 0, 30), 523.07269387, 1e-6);
  EXPECT_NEAR(transient_heat(example("quench"), 0.02, 30), 58.10312490, 1e-6);
}

TEST(Exact, ContactMatchesItsEarlyAndLateLimits) {
  const Problem problem = example("insulated_contact");
  EXPECT_NEAR(transient_heat(problem, 0.05, 2), 86.53076752, 1e-7);
  EXPECT_NEAR(transient_heat(problem, 0, 12000), 58.17359821, 1e-7);
}

TEST(Exact, WallMatchesLayerMatrices) {
  EXPECT_NEAR(steady_heat(example("wall_steady"), 0.2).temperature, 17.403788634, 1e-8);
  const double omega = 2 * pi / 86400;
  const Complex into_room = -periodic_flux(example("wall_daily_cycle"), omega);
  EXPECT_NEAR(std::abs(into_room), 0.060558015062, 1e-11);
  EXPECT_NEAR(-std::arg(into_room) / omega, 29191.74248, 1e-4);
}

TEST(Exact, TransferMatrixAndPresets) {
  EXPECT_NEAR(optical_powers(example("bragg"), 550e-9).transmitted, 0.00129567122, 1e-11);
  EXPECT_NEAR(optical_powers(example("drude_film"), 400e-9).reflected, 0.863300441, 1e-8);
  EXPECT_NEAR(optical_powers(example("gold_film"), 400e-9).reflected, 0.3328221792, 1e-8);
  EXPECT_NEAR(optical_powers(example("gold_film"), 1e-6).transmitted, 0.03259151671, 1e-8);
  EXPECT_NEAR(optical_powers(example("silica_slab"), 400e-9).reflected, 0.1103716544, 1e-8);
}

TEST(Exact, Tunnelling) {
  EXPECT_NEAR(barrier_transmission(1, 1, 2, 1.3, 5), 0.234297924076, 1e-9);
}

}  // namespace
}  // namespace lockstep::exact
