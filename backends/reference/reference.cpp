#include "backends/reference/reference.hpp"

#include <algorithm>
#include <cmath>

#include "backends/host/host_device.hpp"
#include "backends/reference/loops.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"

namespace lockstep {
namespace {

constexpr Index stretch_cells = 4096;

// A piece with the coefficients of all that it reads, images included.
template <class T>
class LoadedPiece {
 public:
  explicit LoadedPiece(const Piece& piece)
      : scheme_(*piece.scheme),
        whole_(piece.whole),
        shape_(shape_of(scheme_.update)),
        runs_(unrolled_coefficients(scheme_, piece.cells.widened(shape_.reach))) {
    for (Index run = 0; run < runs_.size(); ++run) {
      for (const double value : runs_.row(run)) values_.push_back(static_cast<T>(value));
    }
  }

  Index bytes() const { return std::ssize(values_) * Index{sizeof(T)}; }

  void advance(const Pass& pass, const Leg& leg, Range cells) const {
    const Range read = cells.widened(leg.steps.empty() ? 0 : shape_.reach);
    Stretch<T> stretch = gather(pass, leg, read);
    if (!leg.steps.empty()) {
      if (leg.steps.begin % scheme_.tap_every == 0) record(pass, leg, cells);
      step_stretch(scheme_.update, stretch);
      drive(pass, leg, cells, stretch);
    }
    for (int f = 0; f < shape_.fields; ++f) {
      std::copy_n(&stretch.fields[to_size(f)][to_size(cells.begin - read.begin)], cells.size(),
                  values(pass.out) + (f * pass.plane + leg.origin + cells.begin));
    }
  }

 private:
  static T* values(const Buffer* buffer) {
    return reinterpret_cast<T*>(HostBuffer::address(buffer));
  }

  Stretch<T> gather(const Pass& pass, const Leg& leg, Range read) const {
    const Range real = scheme_.periodic ? read : read.within(scheme_.all());
    Stretch<T> stretch;
    stretch.fields.assign(to_size(shape_.fields), std::vector<T>(to_size(read.size())));
    for (int f = 0; f < shape_.fields; ++f) {
      T* to = stretch.fields[to_size(f)].data();
      const T* from = values(pass.in);
      const Index origin = f * pass.plane + leg.origin;
      for (Index cell = real.begin; cell < real.end; ++cell) {
        const bool image = whole_ && !scheme_.all().contains(cell);
        to[cell - read.begin] = from[origin + (image ? wrap(cell, scheme_.cells) : cell)];
      }
    }
    stretch.coefficients.assign(to_size(read.size()), nullptr);
    for (Index cell = real.begin, run = runs_.find(cell); cell < real.end; ++run) {
      const Index end = std::min(runs_.cells(run).end, real.end);
      std::fill_n(&stretch.coefficients[to_size(cell - read.begin)], end - cell,
                  &values_[to_size(run * shape_.coefficients)]);
      cell = end;
    }
    return stretch;
  }

  void record(const Pass& pass, const Leg& leg, Range cells) const {
    Index column = leg.samples_at;
    for (const Tap& tap : scheme_.taps) {
      if (cells.contains(tap.cell)) {
        values(pass.samples)[column] =
            values(pass.in)[tap.field * pass.plane + leg.origin + tap.cell];
      }
      ++column;
    }
  }

  void drive(const Pass& pass, const Leg& leg, Range cells, Stretch<T>& stretch) const {
    for (Index image = cells.begin - wrap(cells.begin, scheme_.cells); image < cells.end;
         image += scheme_.cells) {
      for (const Source& source : scheme_.sources) {
        const Range driven = source.cells.shifted(image).within(cells);
        const T signal = values(pass.signals)[leg.signals_at + source.signal];
        for (Index cell = driven.begin; cell < driven.end; ++cell) {
          T& u = stretch.fields[to_size(source.field)][to_size(cell - cells.begin + shape_.reach)];
          u = std::fma(static_cast<T>(source.weight), signal, u);
        }
      }
    }
  }

  const Scheme& scheme_;
  bool whole_;
  UpdateShape shape_;
  Runs runs_;
  std::vector<T> values_;
};

class ReferenceProgram : public Program {
 public:
  Index depth() const override { return 1; }
  virtual void advance(const Pass& pass) const = 0;
};

template <class T>
class TypedProgram final : public ReferenceProgram {
 public:
  explicit TypedProgram(std::span<const Piece> pieces) : pieces_(pieces.begin(), pieces.end()) {}

  Index bytes() const override {
    Index total = 0;
    for (const auto& piece : pieces_) total += piece.bytes();
    return total;
  }

  void advance(const Pass& pass) const override {
    parallel_for(std::ssize(pieces_), [&](Index piece) {
      const Leg& leg = pass.legs[to_size(piece)];
      const Index stretches = ceil_div(leg.region.size(), stretch_cells);
      parallel_for(stretches, [&](Index k) {
        pieces_[to_size(piece)].advance(pass, leg, leg.region.share(k, stretches));
      });
    });
  }

 private:
  std::vector<LoadedPiece<T>> pieces_;
};

class ReferenceQueue final : public HostQueue {
 public:
  void advance(const Pass& pass) override {
    static_cast<const ReferenceProgram*>(pass.program)->advance(pass);
  }
};

class ReferenceDevice final : public HostDevice {
 public:
  ReferenceDevice() : HostDevice(processor_name()) {}
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<ReferenceQueue>(); }
  std::unique_ptr<Program> load(std::span<const Piece> pieces, Index /*fuse*/) override {
    if (pieces.front().scheme->precision == Precision::f32) {
      return std::make_unique<TypedProgram<float>>(pieces);
    }
    return std::make_unique<TypedProgram<double>>(pieces);
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() {
  return single_device_backend(std::make_shared<ReferenceDevice>());
}

}  // namespace lockstep
