#pragma once

#include <gtest/gtest.h>

#include "backends/registry/registry.hpp"
#include "validation/conformance.hpp"

namespace lockstep {

// Under AddressSanitizer the whole table would take minutes.
#ifdef __SANITIZE_ADDRESS__
constexpr bool thorough = false;
#else
constexpr bool thorough = true;
#endif

inline void expect_conformance(Backend& backend, const std::vector<ConformanceCase>& cases) {
  const int first = 0;
  const auto device = backend.open({&first, 1}).front();
  const auto reference = require_backend("reference").open({&first, 1}).front();
  ASSERT_FALSE(cases.empty());
  for (const ConformanceCase& test : cases) {
    EXPECT_EQ(check_conformance(test, *device, *reference), "") << test.describe();
  }
}

}  // namespace lockstep
