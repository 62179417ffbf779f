#include "engine/run/sums_transfer.hpp"

namespace lockstep {
namespace {

// What one owner has of one part of a group. Positions count the values of one angle.
struct SumsShare {
  OwnedRange owned;
  std::size_t part;
  Index count, real_at, imaginary_at;
};

std::vector<SumsShare> shares_of(const Scheme& scheme, const FourierSums& group,
                                 const Partition& partition) {
  std::vector<SumsShare> shares;
  Index start = 0;
  for (std::size_t p = 0; p < group.parts.size(); ++p) {
    const Zone& zone = group.parts[p].cells;
    for (const OwnedRange& owned : partition.owners_of(scheme, zone.axes[0].all)) {
      const Index at = start + zone.count_in({0, owned.cells.begin});
      if (const Index count = zone.count_in(owned.cells); count > 0)
        shares.push_back({owned, p, count, at, at + zone.size()});
    }
    start += 2 * zone.size();
  }
  return shares;
}

Index values_an_angle(const FourierSums& group) {
  Index values = 0;
  for (const FourierSums::Part& part : group.parts) values += 2 * part.cells.size();
  return values;
}

// Calls visit(group, angle, offset, shares) for each angle of each group.
template <class Visit>
void for_each_angle(const Scheme& scheme, const Partition& partition, const Visit& visit) {
  Index offset = 0;
  for (std::size_t g = 0; g < scheme.fourier.size(); ++g) {
    const FourierSums& group = scheme.fourier[g];
    const std::vector<SumsShare> shares = shares_of(scheme, group, partition);
    for (std::size_t angle = 0; angle < group.angles.size(); ++angle) {
      visit(g, angle, offset, shares);
      offset += values_an_angle(group);
    }
  }
}

}  // namespace

void download_sums(const Scheme& scheme, Ranks& ranks, SplitStepper& stepper,
                   const std::function<void(SumsOfAngle)>& read) {
  const Partition& partition = stepper.placement().partition;
  std::vector<std::byte> bytes;
  for_each_angle(
      scheme, partition,
      [&](std::size_t g, std::size_t angle, Index offset, const std::vector<SumsShare>& shares) {
        std::vector<double> values(ranks.is_root() ? to_size(values_an_angle(scheme.fourier[g]))
                                                   : 0);
        for (const SumsShare& share : shares) {
          const int rank = partition.rank_of(share.owned.part);
          bytes.resize(to_size(2 * share.count * value_bytes(scheme.precision)));
          if (rank == ranks.rank) stepper.read(share.owned, {g, angle, share.part}, bytes);
          if (!ranks.is_root()) {
            if (rank == ranks.rank) ranks.send(0, bytes);
            continue;
          }
          if (rank != 0) ranks.receive(rank, bytes);
          decode(scheme.precision, bytes.data(),
                 {&values[to_size(share.real_at)], to_size(share.count)});
          decode(scheme.precision, &bytes[bytes.size() / 2],
                 {&values[to_size(share.imaginary_at)], to_size(share.count)});
        }
        if (ranks.is_root()) read({g, angle, offset, std::move(values)});
      });
}

void upload_sums(const Scheme& scheme, const Ranks& ranks, SplitStepper& stepper,
                 const std::function<void(Index, std::span<double>)>& fill) {
  const Partition& partition = stepper.placement().partition;
  for_each_angle(
      scheme, partition,
      [&](std::size_t g, std::size_t angle, Index offset, const std::vector<SumsShare>& shares) {
        for (const SumsShare& share : shares) {
          if (partition.rank_of(share.owned.part) != ranks.rank) continue;
          std::vector<double> values(to_size(2 * share.count));
          fill(offset + share.real_at, std::span(values).first(to_size(share.count)));
          fill(offset + share.imaginary_at, std::span(values).last(to_size(share.count)));
          std::vector<std::byte> bytes(values.size() * to_size(value_bytes(scheme.precision)));
          encode(scheme.precision, values, bytes.data());
          stepper.write(share.owned, {g, angle, share.part}, bytes);
        }
      });
}

}  // namespace lockstep
