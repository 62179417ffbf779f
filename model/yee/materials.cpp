#include "model/yee/materials.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>

#include "model/math.hpp"
#include "model/presets.hpp"
#include "model/yee/cell.hpp"

namespace lockstep::yee {
namespace {

MaterialLaw acoustic_law(const Problem& problem, const Domain& domain, const Segment& segment) {
  const Material* material = segment.material;
  const Function* speed = find_property(material, Property::speed);
  if (!speed && problem.material) speed = find_property(&*problem.material, Property::speed);
  if (!speed) throw missing_property(problem, domain, segment, "`speed`");
  return {key_of(material),
          {{*speed, "speed", Bound::positive},
           {property_or(material, Property::density, 1), "density", Bound::positive},
           {property_or(material, Property::damping, 0), "damping", Bound::non_negative}},
          [](const double* given, double* out) {
            out[permittivity] = 1 / (given[1] * square(given[0]));
            out[conductivity] = given[2] * out[permittivity];
            out[permeability] = given[1];
            out[drag] = given[2] * given[1];
            out[inverse_permeability] = 1 / given[1];
          }};
}

std::vector<Pole> poles_of(const Problem& problem, const Material* material) {
  if (!material) return {};
  std::vector<Pole> poles = material->poles;
  if (material->preset.empty()) return poles;
  const std::string key = material->key + ".preset";
  const Preset* preset = find_preset(material->preset);
  if (!preset) throw problem.error(key, "there is no preset `" + material->preset + "`");
  if (problem.units != Units::si) throw problem.error(key, "presets need `units: si`");
  if (find_property(material, Property::index) || find_property(material, Property::epsilon)) {
    throw problem.error(key, "a preset has its own permittivity; leave out `index` and `epsilon`");
  }
  poles.insert(poles.end(), preset->poles.begin(), preset->poles.end());
  return poles;
}

// Each pole takes three inputs: its strength, its resonance, and its rate or time.
void add_inputs(const Pole& pole, int number, std::vector<MaterialInput>& inputs) {
  constexpr const char* kinds[] = {"drude", "lorentz", "debye"};
  const auto add = [&](const Function& function, const char* name, Bound bound) {
    inputs.push_back({function,
                      fmt::format("{}.{}.{}", kinds[static_cast<int>(pole.kind)], number, name),
                      bound});
  };
  const bool drude = pole.kind == Pole::Kind::drude;
  add(drude ? pole.omega_p : pole.delta_eps, drude ? "omega_p" : "delta_eps", Bound::non_negative);
  add(pole.omega_0, "omega_0", Bound::non_negative);
  if (pole.kind == Pole::Kind::debye) {
    add(pole.tau, "tau", Bound::positive);
  } else {
    add(pole.gamma, "gamma", Bound::non_negative);
  }
}

Oscillator oscillator_of(Pole::Kind kind, const double* given) {
  if (kind == Pole::Kind::drude) return {square(given[0]), 0, given[2]};
  if (kind == Pole::Kind::debye) return {given[0] / given[2], debye_mark, 1 / given[2]};
  return {given[0] * square(given[1]), square(given[1]), given[2]};
}

MaterialLaw optical_law(const Problem& problem, const Material* material,
                        const std::vector<Pole>& poles, const std::vector<int>& slots) {
  const Function* index = find_property(material, Property::index);
  if (index && find_property(material, Property::epsilon)) {
    throw problem.error(key_of(material), "give `index` or `epsilon`, not both");
  }
  MaterialLaw law{
      key_of(material),
      {{index ? *index : property_or(material, Property::epsilon, 1), index ? "index" : "epsilon",
        Bound::positive},
       {property_or(material, Property::mu, 1), "mu", Bound::positive},
       {property_or(material, Property::conductivity, 0), "conductivity", Bound::non_negative}},
      {}};
  std::vector<Pole::Kind> kinds;
  for (const Pole& pole : poles) {
    add_inputs(pole, static_cast<int>(std::count(kinds.begin(), kinds.end(), pole.kind)),
               law.inputs);
    kinds.push_back(pole.kind);
  }
  law.mix = [by_index = index != nullptr, constants = constants_of(problem.units), kinds, slots](
                const double* given, double* out) {
    out[permittivity] = constants.eps0 * (by_index ? square(given[0]) / given[1] : given[0]);
    out[permeability] = constants.mu0 * given[1];
    out[inverse_permeability] = 1 / out[permeability];
    out[conductivity] = given[2];
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      const Oscillator pole = oscillator_of(kinds[k], given + 3 * (k + 1));
      const double weight = constants.eps0 * pole.strength;
      double* slot = out + columns(slots[k]);
      slot[strength] += weight;
      slot[weighted_resonance] += weight * pole.resonance_squared;
      slot[weighted_rate] += weight * pole.rate;
    }
  };
  return law;
}

// Whether two poles differ at most in strength, so that one slot can carry both.
bool alike(const Pole& a, const Pole& b) {
  const auto same = [](const Function& f, const Function& g) {
    return f.constant() && f.constant() == g.constant();
  };
  return &a == &b || (a.kind == b.kind && same(a.omega_0, b.omega_0) && same(a.gamma, b.gamma) &&
                      same(a.tau, b.tau));
}

// `taken` holds the pole in each slot of the cell, or null. A slot that is free is as good as any.
int take_slot(const Pole& pole, std::vector<const Pole*>& taken) {
  auto slot = std::find_if(taken.begin(), taken.end(),
                           [&](const Pole* other) { return other && alike(pole, *other); });
  if (slot == taken.end()) slot = std::find(taken.begin(), taken.end(), nullptr);
  if (slot == taken.end()) slot = taken.insert(slot, nullptr);
  *slot = &pole;
  return static_cast<int>(slot - taken.begin());
}

Media optical_media(const Problem& problem, Domain& domain) {
  Media media;
  std::map<const Material*, std::vector<Pole>> all_poles;
  std::map<std::pair<const Material*, std::vector<int>>, int> known;
  std::vector<const Pole*> taken;  // in the cell where the next segment begins
  for (Segment* own : Domain::all_of(domain)) {
    Segment& segment = *own;
    const auto [entry, unseen] = all_poles.try_emplace(segment.material);
    if (unseen) entry->second = poles_of(problem, segment.material);
    const std::vector<Pole>& poles = entry->second;

    std::vector<int> slots;
    for (const Pole& pole : poles) {
      slots.push_back(take_slot(pole, taken));
      if (std::ssize(taken) <= limits::poles_in_a_cell) continue;
      throw too_many_poles(problem, key_of(segment.material), static_cast<int>(taken.size()));
    }
    media.slots = greater(media.slots, static_cast<int>(taken.size()));
    // In more dimensions, some nodes lie on the faces between layers, so no slot is used again.
    if (problem.across.empty() && std::floor(segment.to) > segment.from) {
      std::fill(taken.begin(), taken.end(), nullptr);
      for (std::size_t k = 0; k < poles.size() && segment.to != std::floor(segment.to); ++k) {
        taken[to_size(slots[k])] = &poles[k];
      }
    }

    const auto [medium, added] =
        known.try_emplace({segment.material, slots}, static_cast<int>(media.laws.size()));
    if (added) media.laws.push_back(optical_law(problem, segment.material, poles, slots));
    segment.medium = medium->second;
  }
  return media;
}

}  // namespace

Media make_media(const Problem& problem, Domain& domain) {
  if (problem.equation == Equation::maxwell) return optical_media(problem, domain);
  return {laws_by_material(
      domain, [&](const Segment& segment) { return acoustic_law(problem, domain, segment); })};
}

Bulk bulk_of(const Problem& problem, const Material* material) {
  const std::vector<Pole> poles = poles_of(problem, material);
  std::vector<int> slots(poles.size());
  std::iota(slots.begin(), slots.end(), 0);
  const MaterialLaw law = optical_law(problem, material, poles, slots);
  if (law.varies()) {
    throw problem.error(law.key,
                        "the media on either side of a spectrum must not depend on x; give "
                        "`spectrum.incident` and `spectrum.substrate` as plain numbers");
  }
  const int count = static_cast<int>(slots.size());
  return {law.at(problem, {std::span(&problem.grid.origin, 1)}, columns(count)), count};
}

InputError too_many_poles(const Problem& problem, const std::string& key, int count) {
  if (!problem.across.empty()) {
    return problem.error(key,
                         fmt::format("the materials have at least {} different poles together, "
                                     "and the limit in 2D and 3D is {}; use fewer",
                                     count, limits::poles_in_a_cell));
  }
  return problem.error(
      key, fmt::format("a cell would hold at least {} different poles, and the limit is {}. Layers "
                       "that meet inside a cell add theirs up, and conductivity counts as one in "
                       "an absorber. Use fewer, or let the layers meet on a cell's face",
                       count, limits::poles_in_a_cell));
}

}  // namespace lockstep::yee
