// The grid, and where each layer lies on it.
//
// A `position` is in units of a cell, from the left wall: cell i spans [i, i + 1].
#pragma once

#include <string>
#include <vector>

#include "model/grid/grid.hpp"
#include "model/problem.hpp"

namespace lockstep {

// A stretch of one material.
struct Segment {
  double from = 0;
  double to = 0;
  const Material* material = nullptr;  // null where the config gives none
  const Layer* layer = nullptr;
  double contact_resistance = 0;  // at `to`
  int medium = 0;                 // which of a MaterialProfile's laws it is made by
};

// A layer too thin for positions to tell its two faces apart.
struct Sheet {
  double position = 0;
  double thickness = 0;  // a length, which may be 0
  Segment segment;       // its material and its contact resistance
};

// Points into the Problem that it was made from.
struct Domain {
  Grid grid;
  bool periodic = false;
  std::vector<Segment> segments;           // they tile [0, grid.cells], left to right
  std::vector<Function::Interval> layers;  // the x of both ends of each of Problem::layers
  std::vector<Sheet> sheets;               // from left to right; only heat makes use of them
  double left_contact = 0;                 // the contact resistance at the left wall
  // The materials of Problem::shapes, each along the whole grid.
  std::vector<Segment> shapes;
  // In two or three dimensions, the media before and after the grid, if a plane wave crosses it.
  std::vector<Segment> beyond;

  // The segments, the shapes and what lies beyond.
  template <class Self>
  static auto all_of(Self& self) {
    std::vector<decltype(self.segments.data())> all;
    for (auto* list : {&self.segments, &self.shapes, &self.beyond}) {
      for (auto& segment : *list) all.push_back(&segment);
    }
    return all;
  }
  // The one that begins at or before a position, which may lie beyond the grid.
  const Segment& segment_at(double position) const {
    const bool inside = beyond.empty() || (position >= 0 && position < real(grid.cells));
    return inside ? segments[find(position)] : beyond[position < 0 ? 0 : 1];
  }

  // Adds resistances, each at a position, from left to right. Segments are split where need be.
  void add_contacts(const std::vector<std::pair<double, double>>& contacts);
  // The distance from a position within which another differs from it only by rounding.
  double rounding_near(double position) const;
  // Rounding errors do not move a point off a face or a centre.
  double position(double x) const;
  double x_at(double position) const { return grid.origin + position * grid.spacing; }
  // The first segment that ends right of `position`, or else the last.
  std::size_t find(double position) const;
  // The layers in a cell, for messages.
  std::string describe(Index cell) const;
};

// "layers.2 (glass)", for messages.
std::string name_of(const Segment& segment);

Domain lay_out(const Problem& problem);

// The grids of all axes, the domain's first. Throws InputError if they have too many cells.
std::vector<Grid> lay_out_axes(const Problem& problem, const Domain& domain);
// The position of a coordinate on one of them. Throws InputError, with the key, if it is outside.
double position_on(const Problem& problem, const Grid& grid, const std::string& key,
                   double coordinate);

// In 1D, the layers between the incident medium and the substrate, each of which fills a few cells
// more than asked for: `substrate_depth` is a length. The first and last segment are those two.
Domain lay_out_spectrum(const Problem& problem, double substrate_depth);

// The materials on either side of a spectrum's layers; null for vacuum.
const Material* incident_of(const Problem& problem);
const Material* substrate_of(const Problem& problem);

// A spectrum has no `boundary`, and both its walls absorb.
const Wall& wall_at(const Problem& problem, Side side);
// The thickness that an absorbing wall asks for, or else `fallback`; 0 for any other wall.
Index absorber_cells(const Problem& problem, Side side, Index fallback);

// The positions of a source or probe; both are the same for a point. Throws if it is outside.
Function::Interval locate(const Problem& problem, const Domain& domain, const std::string& key,
                          const Place& place);

}  // namespace lockstep
