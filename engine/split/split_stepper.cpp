#include "engine/split/split_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/host.hpp"

namespace lockstep {
namespace {

// A pass would have to wait for the download of the buffer that it writes, so that one changes
// places with the spare.
void set_aside_if_read(Part& part, std::size_t side) {
  if (!part.spare || !part.read_done[side]) return;
  std::swap(part.state[side], part.spare);
  std::swap(part.read_done[side], part.spare_read_done);
}

}  // namespace

SplitStepper::SplitStepper(const Scheme& scheme, const Machine& machine, const Placement& placement)
    : scheme_(scheme),
      machine_(machine),
      placement_(placement),
      in_place_(placement.streaming.has_value()),
      reach_(shape_of(scheme.update).reach),
      depth_(std::numeric_limits<int>::max()) {
  // A lone periodic part needs no exchange, since its kernel wraps round. Slabs cannot do that.
  const bool exchanges = partition_.parts() > 1 || (scheme.periodic && in_place_);
  if (exchanges) {
    halo_ = partition_.exchange_depth * reach_;
    depth_ = partition_.exchange_depth;
  }
  const Devices devices =
      in_place_ ? Devices{make_streamed_device(machine, placement)} : machine.devices;
  const Range mine = partition_.parts_of(machine.ranks->rank);
  for (Index number = mine.begin; number < mine.end; ++number) {
    if (partition_.owned(number).empty()) continue;
    add_part(number, devices[to_size((number - mine.begin) * std::ssize(devices) / mine.size())],
             placement.window);
  }
  if (exchanges) exchange_.emplace(scheme, partition_, halo_, parts_, machine);
}

// One part's queue may be reading another's buffer.
SplitStepper::~SplitStepper() {
  for (Part& part : parts_) {
    part.compute.reset();
    part.transfer.reset();
  }
}

void SplitStepper::add_part(Index number, const std::shared_ptr<Device>& device, Index window) {
  Part& part = parts_.emplace_back();
  part.number = number;
  part.owned = partition_.owned(number);
  part.layout = StateLayout(scheme_, reach_out(scheme_, part.owned, halo_));
  part.device = device;
  const Subdomain subdomain{&scheme_, part.layout.cells, halo_ == 0, machine_.streams};
  part.program = device->load({&subdomain, 1}, machine_.fuse);
  depth_ = std::min(depth_, part.program->depth());
  part.state[0] = device->allocate(part.layout.bytes());
  part.state[1] = in_place_ ? part.state[0] : device->allocate(part.layout.bytes());
  if (placement_.spare) part.spare = device->allocate(part.layout.bytes());
  part.signals = MirroredBuffer(*device, signal_bytes(scheme_, window));
  part.samples = MirroredBuffer(*device, sample_bytes(scheme_, window));
  // Out of core these queues are the host's. StreamedDevice traces those of the real devices.
  const auto queue = [&](const char* suffix) {
    return in_place_ ? device->make_queue()
                     : machine_.make_queue(*device, fmt::format("stream {}{}", number, suffix));
  };
  part.compute = queue("");
  part.transfer = queue(" copies");
  part.sums = PartSums(scheme_, part.owned, window, *device, *part.compute);
}

Pacer SplitStepper::make_pacer(Index checkpoint_every, bool paced) const {
  const Index values = StateLayout(scheme_, partition_.cells_of(0)).values();
  const Index least = in_place_ && !machine_.is_host() ? depth_ : lesser<Index>(depth_, 8);
  return {checkpoint_every, paced, machine_, real(values), depth_, least, placement_.window};
}

Part& SplitStepper::part_of(const OwnedRange& owned) {
  return *std::partition_point(parts_.begin(), parts_.end(),
                               [&](const Part& part) { return part.number < owned.part; });
}

Part& SplitStepper::part_to_write(const OwnedRange& owned) {
  Part& part = part_of(owned);
  if (const EventPtr read = std::exchange(part.read_done[to_size(side_)], nullptr))
    part.compute->wait(*read);
  return part;
}

EventPtr SplitStepper::write(const OwnedRange& owned, const StateLayout& layout,
                             std::byte* memory) {
  Part& part = part_to_write(owned);
  for (int f = 0; f < layout.fields; ++f) {
    if (layout.count(f, owned.cells) == 0) continue;
    part.compute->upload(*part.state[to_size(side_)], part.layout.at(f, owned.cells.begin),
                         layout.span(memory, f, owned.cells.shifted(owned.shift)));
  }
  return part.compute->record();
}

EventPtr SplitStepper::write(const OwnedRange& owned, const FieldArray& array) {
  Part& part = part_to_write(owned);
  Buffer& state = *part.state[to_size(side_)];
  array.for_rows(scheme_, part.layout, owned.cells,
                 [&](Index at, Index pitch, std::span<std::byte> rows, Index width) {
                   pitch == width ? part.compute->upload(state, at, rows)
                                  : part.compute->upload_rows(state, at, pitch, rows, width);
                 });
  return part.compute->record();
}

// begin and advance return with the owned cells complete, so there is nothing to wait for.
EventPtr SplitStepper::read(const OwnedRange& owned, const FieldArray& array) {
  Part& part = part_of(owned);
  const Buffer& state = *part.state[to_size(side_)];
  array.for_rows(scheme_, part.layout, owned.cells,
                 [&](Index at, Index pitch, std::span<std::byte> rows, Index width) {
                   pitch == width ? part.transfer->download(state, at, rows)
                                  : part.transfer->download_rows(state, at, pitch, rows, width);
                 });
  return part.read_done[to_size(side_)] = part.transfer->record();
}

void SplitStepper::write(const OwnedRange& owned, SumNumber number,
                         std::span<const std::byte> from) {
  part_of(owned).sums.write(*part_of(owned).compute, number, from);
}

void SplitStepper::read(const OwnedRange& owned, SumNumber number, std::span<std::byte> to) {
  part_of(owned).sums.read(*part_of(owned).compute, number, to);
}

void SplitStepper::begin() {
  if (exchange_ && scheme_.axes() > 1)
    exchange_steps_ -=
        exchange_steps_ % static_cast<Index>(-machine_.ranks->maximum(-real(depth_)));
  warm_up();
  fill_halos();
}

void SplitStepper::fill_halos() {
  if (!exchange_) return;
  for (Part& part : parts_) part.edges_done = part.compute->record();
  exchange_->start(side_);
  exchange_->finish(side_);
  halo_steps_ = exchange_steps_;
  for (Part& part : parts_) part.compute->finish();
}

void SplitStepper::warm_up() {
  for (Part& part : parts_) pass(part, *part.compute, {}, part.owned);
  for (Part& part : parts_) part.compute->finish();
}

void SplitStepper::pass(Part& part, Queue& queue, Advance advance, Range region) {
  if (region.empty()) return;
  const auto out = to_size(1 - side_);
  // A download of this buffer must end first. On the transfer queue, it is already ahead in line.
  if (&queue == part.compute.get() && part.read_done[out])
    queue.wait(*std::exchange(part.read_done[out], nullptr));
  advance.region = region;
  advance.origin = -part.layout.cells.begin;
  queue.advance({.program = part.program.get(),
                 .in = part.state[to_size(side_)].get(),
                 .out = part.state[out].get(),
                 .field_stride = part.layout.cells.size(),
                 .signals = part.signals.device.get(),
                 .samples = part.samples.device.get(),
                 .advances = {&advance, 1}});
}

// A part's edges advance on the queue that will send them, so that they are computed and sent while
// the interior advances. A device with several streams has other work to do meanwhile, so there
// each part advances as a whole, which takes fewer tiles.
void SplitStepper::pass_and_exchange(const Advance& advance) {
  const auto interior = [&](const Part& part) {
    const bool in_one = in_place_ || machine_.streams > 1 || part.owned.size() < 8 * halo_;
    return in_one ? Range{} : part.owned.widened(-halo_);
  };
  for (Part& part : parts_) {
    if (const Range inner = interior(part); inner.empty()) {
      pass(part, *part.compute, advance, part.owned);
      part.edges_done = part.compute->record();
    } else {
      part.transfer->wait(*part.compute->record());
      pass(part, *part.transfer, advance, {part.owned.begin, inner.begin});
      pass(part, *part.transfer, advance, {inner.end, part.owned.end});
      part.edges_done = part.transfer->record();
    }
  }
  exchange_->start(1 - side_);
  for (Part& part : parts_) pass(part, *part.compute, advance, interior(part));
  exchange_->finish(1 - side_);
  halo_steps_ = exchange_steps_;
}

// A pass ends where the halos run out, and where the Fourier sums take a sample.
Index SplitStepper::steps_of_pass(Range left) const {
  Index most = exchange_ ? std::min(left.size(), halo_steps_) : left.size();
  if (!scheme_.fourier.empty())
    most = std::min(most, scheme_.fourier_every - left.begin % scheme_.fourier_every);
  return next_pass(scheme_, most, depth_);
}

double SplitStepper::advance(Range steps, std::span<const double> signals,
                             std::span<double> samples) {
  const double start = clock_seconds();
  for (Part& part : parts_) {
    if (signals.empty()) break;
    encode(scheme_.precision, signals, part.signals.host->data());
    part.signals.upload(*part.compute, signal_bytes(scheme_, steps.size()));
  }
  const std::vector<double> phases = phases_of(scheme_, steps);
  for (Part& part : parts_) part.sums.upload_phases(*part.compute, phases);
  Index sums_sample = 0;
  for (Range left = steps; !left.empty(); side_ = 1 - side_) {
    for (Part& part : parts_) set_aside_if_read(part, to_size(1 - side_));
    const Index count = steps_of_pass(left);
    const Advance advance = advance_of(scheme_, {left.begin, left.begin + count}, steps.begin);
    left.begin += count;
    const bool is_sampled = !phases.empty() && left.begin % scheme_.fourier_every == 0;
    if (exchange_) halo_steps_ -= count;
    // Exchanges keep in step with the samples, or both would cut passes short.
    if (is_sampled && halo_steps_ < scheme_.fourier_every) halo_steps_ = 0;
    if (exchange_ && halo_steps_ == 0) {
      pass_and_exchange(advance);
    } else {
      for (Part& part : parts_)
        pass(part, *part.compute, advance, reach_out(scheme_, part.owned, halo_steps_ * reach_));
    }
    if (!is_sampled) continue;
    for (Part& part : parts_)
      part.sums.add_sample(*part.compute, *part.state[to_size(1 - side_)], part.layout,
                           sums_sample);
    ++sums_sample;
  }
  std::vector<EventPtr> done;
  done.reserve(parts_.size());
  for (Part& part : parts_) done.push_back(part.compute->record());
  for (const EventPtr& event : done) event->wait();
  const double seconds = clock_seconds() - start;
  if (!samples.empty()) gather_samples(steps, samples);
  return seconds;
}

// Every part, and then every rank, has a whole table in which only its own taps' columns are valid.
void SplitStepper::gather_samples(Range steps, std::span<double> samples) {
  const std::vector<Tap>& taps = scheme_.taps;
  std::vector<double> table;
  const auto take_columns = [&](Range cells, const auto& fetch_table) {
    const auto is_inside = [&](const Tap& tap) { return cells.contains(scheme_.place_of(tap)); };
    if (std::none_of(taps.begin(), taps.end(), is_inside)) return;
    table.resize(samples.size());
    fetch_table();
    for (std::size_t row = 0; row < samples.size(); row += taps.size()) {
      for (std::size_t tap = 0; tap < taps.size(); ++tap) {
        if (is_inside(taps[tap])) samples[row + tap] = table[row + tap];
      }
    }
  };
  for (Part& part : parts_) {
    take_columns(part.owned, [&] {
      // If the compute queue ended with a download, its next pass could wait for those of a frame.
      part.samples.download(*part.transfer, sample_bytes(scheme_, steps.size()));
      part.transfer->finish();
      decode(scheme_.precision, part.samples.host->data(), table);
    });
  }
  Ranks& ranks = *machine_.ranks;
  // The table is still empty if this rank has no taps, and then rank 0 expects nothing of it.
  if (!ranks.is_root() && !table.empty()) ranks.send(0, std::as_writable_bytes(samples));
  for (int rank = 1; ranks.is_root() && rank < ranks.size; ++rank) {
    take_columns(partition_.cells_of(rank),
                 [&] { ranks.receive(rank, std::as_writable_bytes(std::span(table))); });
  }
}

}  // namespace lockstep
