#include "validation/synthetic.hpp"

#include <xxhash.h>

#include <array>
#include <memory>
#include <random>

#include "equations/formulas.hpp"
#include "equations/physics.hpp"
#include "equations/state_layout.hpp"

namespace lockstep {
namespace {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  Index below(Index count) {
    return static_cast<Index>(engine_() % static_cast<std::uint64_t>(count));
  }

 private:
  std::mt19937_64 engine_;
};

std::vector<double> stable_row(const Update& update, Random& random) {
  const int width = shape_of(update).coefficients;
  std::vector<double> row;
  const auto add = [&](int count, double low, double high) {
    for (; count > 0 && std::ssize(row) < width; --count) row.push_back(random.between(low, high));
  };
  const BuiltIn kind = update.built_in().value_or(BuiltIn::heat);
  if (update.program().physics) {
    add(width, 0.05, 0.15);
    const Physics& physics = *update.program().physics;
    if (physics.tensor) row[to_size(YeeLayout(physics).cut)] = real(random.below(2));
  } else if (!update.built_in()) {
    add(width, 0.2, 0.5);
  } else if (kind >= BuiltIn::stencil_1) {
    add(width, 0.96 / width, 1.0 / width);
  } else if (kind >= BuiltIn::visscher) {
    add(2, 0.2, 0.201);
    add(1, 0.4, 0.6);
    add(1, 0.995, 1);
  } else if (kind >= BuiltIn::yee) {
    add(2, 0.3, 0.7);
    add(2, 0.995, 1);
    add(1, 0, 1e-4);
    while (std::ssize(row) < width) {
      add(1, 0.9, 0.99);
      add(1, 0.001, 0.01);
      add(1, 0.05, 0.1);
    }
  } else {
    add(2, 0.05, 0.45);
    add(1, -1e-3, 1e-3);
  }
  return row;
}

double magnitude(const SyntheticSpec& spec) {
  if (!spec.denormals) return 1;
  return spec.precision == Precision::f64 ? 0x1p-1021 : 0x1p-125;
}

// Absorbers lie at both ends of each axis that has ends, and the other zones anywhere.
void add_zones(const Box& all, const std::function<Box()>& random_box, Random& random,
               Scheme& scheme) {
  const std::array periodic{scheme.periodic, scheme.periodic_across[0], scheme.periodic_across[1]};
  const int profiles = shape_of(scheme.update).profiles;
  for (std::size_t a = 0; a < to_size(profiles / absorber_profiles); ++a) {
    if (!periodic[a]) {
      const Index most = lesser<Index>(all[a].end / 2, 9);
      scheme.zones[a] = zone_of(all);
      scheme.zones[a].axes[a].gap = {random.below(most + 1), all[a].end - random.below(most + 1)};
    }
    for (int k = 0; k < absorber_profiles; ++k) {
      for (double& value : scheme.profiles.emplace_back(scheme.zones[a].axes[a].size()))
        value = random.between(0.1, 0.5);
    }
  }
  scheme.zones[pole_zone] = zone_of(random_box());
  scheme.zones[cut_zone] = zone_of(random.below(2) == 0 ? all : random_box());
}

// A layered grid has one row in a random box, and another round it.
void add_planes(const SyntheticSpec& spec, Random& random, Scheme& scheme) {
  const Box all{{{0, spec.cells}, {0, spec.across[0]}, {0, spec.across[1]}}};
  const auto random_box = [&] {
    Box box;
    for (std::size_t a = 0; a < 3; ++a) {
      const Index first = random.below(all[a].end);
      box[a] = {first, first + 1 + random.below(all[a].end - first)};
    }
    return box;
  };
  const Box inner = spec.texture == Texture::layered ? random_box() : Box{};
  const std::array rows{stable_row(spec.update, random), stable_row(spec.update, random)};
  const UpdateFormulas* formulas = spec.update.program().formulas.get();
  const auto planes = std::make_shared<std::vector<RunLengthRows>>();
  for (Index x = 0; x < spec.cells; ++x) {
    RunLengthRows& plane = planes->emplace_back(shape_of(spec.update).coefficients, 0);
    for (Index place = 0; place < scheme.plane(); ++place) {
      const std::array cell{x, place / spec.across[1], place % spec.across[1]};
      const bool inside =
          inner[0].contains(x) && inner[1].contains(cell[1]) && inner[2].contains(cell[2]);
      std::vector<double> row =
          spec.texture == Texture::per_cell ? stable_row(spec.update, random) : rows[inside];
      for (std::size_t k = 0; formulas && k < formulas->columns.size(); ++k) {
        const auto& [kind, wall, offset] = formulas->columns[k];
        if (kind != Expression::Kind::variable) continue;
        row[k] = real(lesser<Index>(
            wall % 2 == 0 ? cell[wall / 2] : all[wall / 2].end - 1 - cell[wall / 2], 8));
      }
      plane.append(1, row);
    }
  }
  scheme.planes = [planes](Range range, const PlaneVisitor& visit) {
    for (Index x = range.begin; x < range.end; ++x) visit({x, x + 1}, (*planes)[to_size(x)]);
  };
  if (!spec.update.program().zones.empty()) add_zones(all, random_box, random, scheme);
  scheme.most_planes = spec.cells;
  scheme.most_runs = spec.cells * scheme.plane();
  if (!spec.sources_and_taps) return;

  const Box first{{{0, 1}, {0, 1}, {0, 1}}};
  const Box last{{{spec.cells - 1, spec.cells},
                  {spec.across[0] - 1, spec.across[0]},
                  {spec.across[1] - 1, spec.across[1]}}};
  const Box some = random_box();
  // A user's update has no sources, and poles have none.
  const int fields = formulas                                                     ? 0
                     : spec.update.program().physics->kind == Physics::Kind::heat ? 1
                                                                                  : 3;
  scheme.signals = greater(scheme.signals, 2);
  scheme.tap_every = 1 + random.below(3);
  int count = 0;
  for (const Box& cells : {some, first, last, some}) {
    if (fields > 0) {
      BoxSource source{cells, count % fields, count % 2, {0, cells[2].size(), 1}, {}};
      source.weights.resize(to_size(cells[1].size() * cells[2].size()));
      for (double& weight : source.weights) weight = random.between(-0.1, 0.1);
      if (count == 0 && cells[0].size() <= 8) source.signal_stride = 1;
      scheme.signals = greater(scheme.signals, source.signal_stride * 8);
      scheme.box_sources.push_back(source);
    }
    scheme.taps.push_back(
        {(cells[0].begin * spec.across[0] + cells[1].begin) * spec.across[1] + cells[2].begin,
         count++ % shape_of(spec.update).dense()});
  }
}

}  // namespace

Scheme synthetic_scheme(const SyntheticSpec& spec) {
  Random random(spec.seed);
  Scheme scheme;
  scheme.update = spec.update;
  scheme.precision = spec.precision;
  scheme.cells = spec.cells;
  scheme.periodic = spec.periodic;
  scheme.across = spec.across;
  scheme.periodic_across = spec.periodic_across;
  scheme.signals = spec.update.program().signals;
  if (scheme.axes() > 1) {
    add_planes(spec, random, scheme);
    return scheme;
  }
  auto runs = std::make_shared<RunLengthRows>(shape_of(spec.update).coefficients, 0);
  while (const Index left = spec.cells - runs->cells().end) {
    const Index length = spec.texture == Texture::uniform ? left
                         : spec.texture == Texture::per_cell
                             ? 1
                             : 1 + random.below(random.below(2) ? 3 : spec.cells);
    runs->append(lesser(length, left), stable_row(spec.update, random));
  }
  scheme.coefficients = [runs](Range cells) { return runs->slice(cells); };
  scheme.most_runs = runs->size();
  if (!spec.sources_and_taps) return scheme;

  const int source_fields = lesser(shape_of(spec.update).fields, 2);
  const Index inner = random.below(spec.cells);
  scheme.signals = greater(scheme.signals, 2);
  scheme.tap_every = 1 + random.below(3);
  int count = 0;
  for (const Range cells : {Range{inner, inner + 1}, Range{inner - 30, inner + 40}, Range{0, 1},
                            Range{spec.cells - 1, spec.cells}, Range{inner, inner + 1}}) {
    scheme.sources.push_back({cells.within(scheme.all()), count % source_fields, count / 2 % 2,
                              random.between(-0.1, 0.1)});
    ++count;
  }
  // A tile without sources takes its taps another way.
  const Index apart = random.below(spec.cells);
  for (const Index cell : {spec.cells - 1, inner, Index{0}, inner, apart, apart - apart % 2}) {
    scheme.taps.push_back({cell, count++ / 2 % source_fields});
  }
  return scheme;
}

double synthetic_value(const SyntheticSpec& spec, int field, Index cell) {
  const std::array<Index, 2> place{field, cell};
  const XXH64_hash_t bits = XXH3_64bits_withSeed(place.data(), sizeof place, spec.seed);
  return (static_cast<double>(bits >> 11) * 0x1p-52 - 1) * magnitude(spec);
}

std::vector<double> synthetic_state(const SyntheticSpec& spec) {
  const Scheme scheme = synthetic_scheme(spec);
  const StateLayout layout(scheme, scheme.all());
  std::vector<double> state;
  for (int field = 0; field < layout.fields; ++field) {
    for (Index cell = 0; cell < layout.count(field, scheme.all()); ++cell)
      state.push_back(synthetic_value(spec, field, cell));
  }
  return state;
}

std::vector<double> synthetic_signals(const SyntheticSpec& spec, const Scheme& scheme,
                                      Range steps) {
  std::vector<double> signals;
  for (Index at = steps.begin * scheme.signals; at < steps.end * scheme.signals; ++at) {
    signals.push_back((static_cast<double>(at * 7919 % 1009) / 504 - 1) * magnitude(spec));
  }
  return signals;
}

}  // namespace lockstep
