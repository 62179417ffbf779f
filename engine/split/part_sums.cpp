#include "engine/split/part_sums.hpp"

#include "model/math.hpp"

namespace lockstep {
namespace {

Index phases_a_sample(const Scheme& scheme) {
  Index count = 0;
  for (const FourierSums& group : scheme.fourier) count += 2 * std::ssize(group.angles);
  return count;
}

}  // namespace

Index sum_values(const Scheme& scheme, Range planes) {
  Index values = 0;
  for (const FourierSums& group : scheme.fourier) {
    for (const FourierSums::Part& part : group.parts)
      values += 2 * std::ssize(group.angles) * part.cells.count_in(planes);
  }
  return values;
}

Index phase_bytes(const Scheme& scheme, Index steps) {
  return ceil_div(steps, scheme.fourier_every) * phases_a_sample(scheme) *
         value_bytes(scheme.precision);
}

std::vector<double> phases_of(const Scheme& scheme, Range steps) {
  std::vector<double> phases;
  const Index every = scheme.fourier_every;
  for (Index step = (steps.begin / every + 1) * every; !scheme.fourier.empty() && step <= steps.end;
       step += every) {
    for (const FourierSums& group : scheme.fourier) {
      for (const double angle : group.angles) {
        phases.insert(phases.end(),
                      {portable::cos(real(step) * angle), portable::sin(real(step) * angle)});
      }
    }
  }
  return phases;
}

PartSums::PartSums(const Scheme& scheme, Range owned, Index window, Device& device, Queue& queue)
    : scheme_(&scheme), owned_(owned) {
  Index values = 0;
  for (const FourierSums& group : scheme.fourier) {
    starts_.emplace_back();
    for (const FourierSums::Part& part : group.parts) {
      starts_.back().push_back(values);
      values += 2 * std::ssize(group.angles) * part.cells.count_in(owned);
    }
  }
  if (values == 0) return;
  const Index bytes = values * value_bytes(scheme.precision);
  sums_ = device.allocate(bytes);
  phases_ = MirroredBuffer(device, phase_bytes(scheme, window));
  const std::vector<std::byte> zeros(to_size(lesser(bytes, Index{1} << 22)));
  queue.upload(*sums_, 0, zeros);
  for (Index done = std::ssize(zeros); done < bytes; done *= 2)
    queue.copy(*sums_, done, *sums_, 0, lesser(done, bytes - done));
  queue.finish();
}

void PartSums::upload_phases(Queue& queue, std::span<const double> phases) const {
  if (!sums_) return;
  encode(scheme_->precision, phases, phases_.host->data());
  phases_.upload(queue, std::ssize(phases) * value_bytes(scheme_->precision));
}

void PartSums::add_sample(Queue& queue, const Buffer& state, const StateLayout& layout,
                          Index sample) const {
  if (!sums_) return;
  FourierLaunch launch{};
  launch.phases_at = sample * phases_a_sample(*scheme_);
  std::ranges::copy(std::array{scheme_->plane(), scheme_->across[1], Index{1}}, launch.stride);
  for (std::size_t g = 0; g < starts_.size(); ++g, launch.phases_at += launch.phases) {
    launch.phases = 2 * std::ssize(scheme_->fourier[g].angles);
    for (std::size_t p = 0; p < starts_[g].size(); ++p) {
      const auto& [field, zone] = scheme_->fourier[g].parts[p];
      launch.cells = zone.count_in(owned_);
      if (launch.cells == 0) continue;
      launch.sums_at = starts_[g][p];
      launch.state_at = layout.position(field, 0);
      for (std::size_t a = 0; a < 3; ++a) {
        const GappedRange& side = zone.axes[a];
        const Range own = a == 0 ? owned_ : side.all;
        const Index first = side.cell_at(side.rank_of(own.begin));
        launch.count[a] = side.count_in(own);
        launch.before_gap[a] = side.gap.begin - first;
        launch.gap[a] = first < side.gap.begin ? side.gap.size() : 0;
        launch.state_at += first * launch.stride[a];
      }
      queue.add_sample({launch, scheme_->precision, &state, phases_.device.get(), sums_.get()});
    }
  }
}

Index PartSums::at(SumNumber number, std::size_t bytes) const {
  return starts_[number.group][number.part] * value_bytes(scheme_->precision) +
         static_cast<Index>(number.angle * bytes);
}

void PartSums::read(Queue& queue, SumNumber number, std::span<std::byte> to) const {
  queue.download(*sums_, at(number, to.size()), to);
  queue.finish();
}

void PartSums::write(Queue& queue, SumNumber number, std::span<const std::byte> from) const {
  queue.upload(*sums_, at(number, from.size()), from);
  queue.finish();
}

}  // namespace lockstep
