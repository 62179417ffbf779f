#include "model/math.hpp"

#include <sleef.h>

#include <cmath>

namespace lockstep {

Index floor_index(double value) { return static_cast<Index>(std::floor(value)); }
Index ceil_index(double value) { return static_cast<Index>(std::ceil(value)); }

double snapped_count(double count) {
  const double whole = std::round(count);
  return std::abs(count - whole) <= 1e-9 * whole ? whole : count;
}

double part_of(double whole, Index count, double wanted, double tolerance) {
  const double exact = whole / real(count);
  return count == 0 || std::abs(exact - wanted) <= tolerance * wanted ? wanted : exact;
}

namespace portable {
double exp(double x) { return Sleef_cinz_expd1_u10purec(x); }
double log(double x) { return Sleef_cinz_logd1_u10purec(x); }
double sin(double x) { return Sleef_cinz_sind1_u10purec(x); }
double cos(double x) { return Sleef_cinz_cosd1_u10purec(x); }
double atan2(double y, double x) { return Sleef_cinz_atan2d1_u10purec(y, x); }
}  // namespace portable

}  // namespace lockstep
