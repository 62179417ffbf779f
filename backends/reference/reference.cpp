#include "backends/reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/host/host_device.hpp"
#include "backends/reference/loops.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"

namespace lockstep {
namespace {

constexpr Index stretch_cells = 4096;

// A subdomain with the coefficients of all that it reads, images included.
template <class T>
class LoadedSubdomain {
 public:
  explicit LoadedSubdomain(const Subdomain& subdomain)
      : scheme_(*subdomain.scheme), whole_(subdomain.whole), shape_(shape_of(scheme_.update)) {
    const Range read = subdomain.cells.widened(shape_.reach);
    const auto add = [&](Range cells, const RunLengthRows& runs) {
      Rows& rows = rows_.emplace_back(Rows{cells, runs, {}});
      for (Index run = 0; run < runs.size(); ++run) {
        for (const double value : runs.row(run)) rows.values.push_back(static_cast<T>(value));
      }
    };
    if (scheme_.axes() == 1) {
      add(read, unrolled_coefficients(scheme_, read));
    } else {
      visit_unrolled_planes(scheme_, read, add);
    }
  }

  Index bytes() const {
    Index total = 0;
    for (const Rows& rows : rows_) total += std::ssize(rows.values) * Index{sizeof(T)};
    return total;
  }
  // The cells or planes that are stepped at a time.
  Index stretch_size() const { return greater<Index>(stretch_cells / plane_, 8 * shape_.reach); }

  void advance(const Pass& pass, const Advance& advance, Range cells) const {
    const Range read = cells.widened(advance.steps.empty() ? 0 : shape_.reach);
    Stretch<T> stretch = gather(pass, advance, read);
    if (!advance.steps.empty()) {
      if (advance.steps.begin % scheme_.tap_every == 0) sample_taps(pass, advance, cells);
      stretch.signals = values(pass.signals) + advance.signals_at;
      stretch.on_complete = [&](int field) { add_box_sources(field, read, stretch); };
      const UpdateProgram& program = scheme_.update.program();
      if (program.built_in) {
        step_stretch(*program.built_in, stretch);
      } else if (program.physics) {
        step_planes(*program.physics, stretch);
      } else if (program.formulas) {
        step_formulas(*program.formulas, stretch);
      } else {
        step_graphs(program, stretch);
      }
      add_sources(cells, stretch);
    }
    const StateLayout layout = layout_of(pass, advance);
    for (int f = 0; f < shape_.fields; ++f) {
      T* to = values(pass.out) + layout.position(f, cells.begin);
      for_each_held(f, cells, [&](Index cell, Index count) {
        to = std::copy_n(&stretch.fields[to_size(f)][to_size(cell - read.begin * plane_)], count,
                         to);
      });
    }
  }

 private:
  // The rows of all cells in 1D, and otherwise those of each of some equal planes.
  struct Rows {
    Range cells;
    RunLengthRows runs;
    std::vector<T> values;

    void point_at(Range wanted, const T** to) const {
      for (Index cell = wanted.begin, run = runs.find(cell); cell < wanted.end; ++run) {
        const Index end = std::min(runs.cells(run).end, wanted.end);
        to = std::fill_n(to, end - cell, &values[to_size(run * runs.width())]);
        cell = end;
      }
    }
  };

  static T* values(const Buffer* buffer) {
    return reinterpret_cast<T*>(HostBuffer::address(buffer));
  }

  StateLayout layout_of(const Pass& pass, const Advance& advance) const {
    return {scheme_, Range{0, pass.field_stride}.shifted(-advance.origin)};
  }

  // Calls visit(first, count) for the cells that a field has in some planes, in their order.
  template <class Visit>
  void for_each_held(int field, Range planes, const Visit& visit) const {
    if (field < shape_.dense()) return visit(planes.begin * plane_, planes.size() * plane_);
    const auto& [xs, ys, zs] = scheme_.zone_of_field(field).axes;
    for (Index x = planes.begin; x < planes.end; ++x) {
      for (Index j = 0; xs.contains(wrap(x, scheme_.cells)) && j < ys.size(); ++j) {
        for (Index k = 0; k < zs.size(); ++k)
          visit(x * plane_ + ys.cell_at(j) * scheme_.across[1] + zs.cell_at(k), 1);
      }
    }
  }

  Stretch<T> gather(const Pass& pass, const Advance& advance, Range read) const {
    const Range real = scheme_.periodic ? read : read.within(scheme_.all());
    Stretch<T> stretch;
    stretch.first_cell = read.begin;
    stretch.cells = scheme_.cells;
    stretch.scheme = &scheme_;
    stretch.across = scheme_.across;
    stretch.periodic_across = scheme_.periodic_across;
    stretch.fields.assign(to_size(shape_.fields), std::vector<T>(to_size(read.size() * plane_)));
    const StateLayout layout = layout_of(pass, advance);
    for (int f = 0; f < shape_.fields; ++f) {
      for (Index cell = real.begin, count = 0; cell < real.end; cell += count) {
        const Index held = whole_ ? wrap(cell, scheme_.cells) : cell;
        count = whole_ ? std::min(real.end - cell, scheme_.cells - held) : real.end - cell;
        const T* from = values(pass.in) + layout.position(f, held);
        for_each_held(f, {cell, cell + count}, [&](Index first, Index some) {
          std::copy_n(std::exchange(from, from + some), some,
                      &stretch.fields[to_size(f)][to_size(first - read.begin * plane_)]);
        });
      }
    }
    stretch.coefficients.assign(to_size(read.size() * plane_), nullptr);
    const auto pointers = [&](Index cell) {
      return &stretch.coefficients[to_size((cell - read.begin) * plane_)];
    };
    for (const Rows& rows : rows_) {
      const Range cells = rows.cells.within(real);
      if (scheme_.axes() == 1) {
        rows.point_at(cells, pointers(cells.begin));
        continue;
      }
      for (Index cell = cells.begin; cell < cells.end; ++cell)
        rows.point_at({0, plane_}, pointers(cell));
    }
    return stretch;
  }

  void sample_taps(const Pass& pass, const Advance& advance, Range cells) const {
    Index column = advance.samples_at;
    for (const Tap& tap : scheme_.taps) {
      if (cells.contains(scheme_.place_of(tap))) {
        values(pass.samples)[column] =
            values(pass.in)[(tap.field * pass.field_stride + advance.origin) * plane_ + tap.cell];
      }
      ++column;
    }
  }

  void add_sources(Range cells, Stretch<T>& stretch) const {
    for (Index image = cells.begin - wrap(cells.begin, scheme_.cells); image < cells.end;
         image += scheme_.cells) {
      for (const Source& source : scheme_.sources) {
        const Range driven = source.cells.shifted(image).within(cells);
        const T signal = stretch.signals[source.signal];
        for (Index cell = driven.begin; cell < driven.end; ++cell) {
          T& u = stretch.fields[to_size(source.field)][to_size(cell - stretch.first_cell)];
          u = std::fma(static_cast<T>(source.weight), signal, u);
        }
      }
    }
  }

  void add_box_sources(int field, Range read, Stretch<T>& stretch) const {
    const Range real = scheme_.periodic ? read : read.within(scheme_.all());
    for (const BoxSource& source : scheme_.box_sources) {
      const auto& [xs, ys, zs] = source.cells;
      for (Index plane = real.begin; source.field == field && plane < real.end; ++plane) {
        const Index x = wrap(plane, scheme_.cells);
        for (Index y = ys.begin; xs.contains(x) && y < ys.end; ++y) {
          for (Index z = zs.begin; z < zs.end; ++z) {
            const Index weight = (x - xs.begin) * source.strides[0] +
                                 (y - ys.begin) * source.strides[1] +
                                 (z - zs.begin) * source.strides[2];
            T& u = stretch.fields[to_size(field)][to_size((plane - read.begin) * plane_ +
                                                          y * scheme_.across[1] + z)];
            u = std::fma(static_cast<T>(source.weights[to_size(weight)]),
                         stretch.signals[source.signal + (x - xs.begin) * source.signal_stride], u);
          }
        }
      }
    }
  }

  const Scheme& scheme_;
  bool whole_;
  UpdateShape shape_;
  Index plane_ = scheme_.plane();
  std::vector<Rows> rows_;
};

template <class T>
class ReferenceProgram final : public HostProgram {
 public:
  explicit ReferenceProgram(std::span<const Subdomain> subdomains)
      : subdomains_(subdomains.begin(), subdomains.end()) {}

  Index depth() const override { return 1; }
  Index bytes() const override {
    Index total = 0;
    for (const auto& subdomain : subdomains_) total += subdomain.bytes();
    return total;
  }

  void advance(const Pass& pass) const override {
    parallel_for(std::ssize(subdomains_), [&](Index subdomain) {
      const Advance& advance = pass.advances[to_size(subdomain)];
      const Index stretches =
          ceil_div(advance.region.size(), subdomains_[to_size(subdomain)].stretch_size());
      parallel_for(stretches, [&](Index k) {
        subdomains_[to_size(subdomain)].advance(pass, advance, advance.region.share(k, stretches));
      });
    });
  }

 private:
  std::vector<LoadedSubdomain<T>> subdomains_;
};

class ReferenceDevice final : public HostDevice {
 public:
  ReferenceDevice() : HostDevice(processor_name()) {}
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index /*fuse*/) override {
    if (subdomains.front().scheme->precision == Precision::f32) {
      return std::make_unique<ReferenceProgram<float>>(subdomains);
    }
    return std::make_unique<ReferenceProgram<double>>(subdomains);
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() {
  return single_device_backend(std::make_shared<ReferenceDevice>());
}

}  // namespace lockstep
