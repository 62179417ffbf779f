// The checks can fail.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "backends/registry/registry.hpp"
#include "engine/split/values.hpp"
#include "validation/conformance.hpp"
#include "validation/difference.hpp"

namespace lockstep {
namespace {

Difference between(const std::vector<double>& expected, const std::vector<double>& values,
                   std::optional<Tolerance> tolerance = {}) {
  Difference difference;
  difference.add(expected, values, tolerance);
  return difference;
}

TEST(Difference, FindsOneBit) {
  const Difference difference = between({1, 2, 3}, {1, std::nextafter(2.0, 3.0), 3});
  EXPECT_EQ(difference.differing, 1);
  EXPECT_EQ(difference.first, 1);
  EXPECT_EQ(difference.max_ulp, 1);
  EXPECT_FALSE(between({0.0}, {-0.0}).agrees());
}

TEST(Difference, NoToleranceCoversANaN) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_FALSE(between({1}, {nan}, Tolerance{1e300, 1e300}).agrees());
  EXPECT_TRUE(between({1}, {1.5}, Tolerance{0.25, 0.25}).agrees());
  EXPECT_FALSE(between({1}, {1.6}, Tolerance{0.25, 0.25}).agrees());
}

// The reference, with a slip after each advance. `cell` gives a cell's place in either buffer.
using Slip = std::function<void(Queue&, const Pass&, const std::function<Index(Index)>& cell)>;

class SlippingDevice final : public Device {
 public:
  SlippingDevice(Device& inner, Slip slip) : inner_(inner), slip_(std::move(slip)) {}
  const DeviceInfo& info() const override { return inner_.info(); }
  Index free_memory() const override { return inner_.free_memory(); }
  std::unique_ptr<Buffer> allocate(Index bytes) override { return inner_.allocate(bytes); }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return inner_.allocate_staging(bytes);
  }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    return inner_.load(subdomains, fuse);
  }
  std::unique_ptr<Queue> make_queue() override {
    return std::make_unique<SlippingQueue>(inner_.make_queue(), slip_);
  }

 private:
  struct SlippingQueue final : Queue {
    SlippingQueue(std::unique_ptr<Queue> queue, Slip then)
        : inner(std::move(queue)), slip(std::move(then)) {}
    void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
      inner->upload(to, at, from);
    }
    void download(const Buffer& from, Index at, std::span<std::byte> to) override {
      inner->download(from, at, to);
    }
    void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
      inner->copy(to, to_at, from, from_at, bytes);
    }
    void advance(const Pass& pass) override {
      inner->advance(pass);
      slip(*inner, pass, [&](Index cell) { return 8 * (pass.advances.front().origin + cell); });
    }
    void add_sample(const FourierPass& pass) override { inner->add_sample(pass); }
    EventPtr record() override { return inner->record(); }
    void wait(const Event& event) override { inner->wait(event); }
    std::unique_ptr<Queue> inner;
    Slip slip;
  };

  Device& inner_;
  Slip slip_;
};

// For one step of cells 40 to 59.
std::string verdict(const Slip& slip) {
  const int first = 0;
  const auto reference = require_backend("reference").open({&first, 1}).front();
  SlippingDevice device(*reference, slip);
  return check_conformance({"", {.cells = 100}, 1, 0, {40, 60}}, device, *reference);
}

Slip copy_cell(Index to, Index from) {
  return [=](Queue& queue, const Pass& pass, const auto& cell) {
    queue.copy(*pass.out, cell(to), *pass.in, cell(from), 8);
  };
}

TEST(Conformance, PassesASoundBackend) {
  EXPECT_EQ(verdict([](Queue&, const Pass&, const auto&) {}), "");
}

TEST(Conformance, FindsAWrongCell) {
  EXPECT_EQ(verdict(copy_cell(47, 47)), "field 0 differs in 1 cells, first in cell 47");
}

TEST(Conformance, FindsAWriteBeyondTheRegion) {
  EXPECT_EQ(verdict(copy_cell(60, 60)), "it wrote outside cells 40 to 59");
}

TEST(Conformance, PoisonsCellsBeyondTheCone) {
  double beyond = 0;
  double within = 0;
  verdict([&](Queue& queue, const Pass& pass, const auto& cell) {
    queue.download(*pass.in, cell(60), std::as_writable_bytes(std::span(&within, 1)));
    queue.download(*pass.in, cell(61), std::as_writable_bytes(std::span(&beyond, 1)));
  });
  EXPECT_TRUE(std::isfinite(within));
  EXPECT_TRUE(std::isnan(beyond));
}

}  // namespace
}  // namespace lockstep
