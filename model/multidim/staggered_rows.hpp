// What each node of Yee's scheme is made of, in two and three dimensions.
#pragma once

#include "equations/physics.hpp"
#include "model/multidim/materials.hpp"
#include "model/yee/cell.hpp"

namespace lockstep::multidim {

// The materials' quantities are a yee::Medium, and the inverse of its permittivity.
//
// A row has a block for each component: a yee::Medium, which is all 0 where the node is held; the
// volume that the node has of the grid; and a factor for each coupling. The limit of dt follows. If
// cut cells couple the components of E, their weights come last, as YeeLayout orders them.
struct StaggeredRows {
  static constexpr int block_extras = 4;

  StaggeredRows(const Space& own_space, std::vector<Component> own_components, int own_slots);

  int block() const { return columns + block_extras; }
  int limit_column() const { return static_cast<int>(components.size()) * block(); }
  int width() const { return limit_column() + 1 + weights; }
  Admittance electric() const { return {yee::permittivity, columns}; }

  void operator()(const Surroundings& near, double* row) const;

  Space space;
  std::vector<Component> components;
  int slots;
  int columns = yee::columns(slots);
  bool maxwell = space.problem->equation == Equation::maxwell;
  int weights = 0;

 private:
  void add_layered(const Component& component, const Surroundings& near, double* block) const;
  void add_cut(const Component& component, const Region& region, Mixture& mixture,
               double* block) const;
  bool is_cut(const Region& region, Mixture& mixture) const;
  double layered_limit(const Surroundings& near) const;
  double cut_limit(const Surroundings& near, const double* blocks) const;
  bool has_width(std::size_t axis) const {
    return space.axes[axis].grid.cells > 1 || !space.axes[axis].periodic;
  }
  // The spacing of a grid of one axis with the same limit of dt.
  double effective_spacing() const;
};

// Whether a wall holds the components on it at 0.
bool wall_holds(const Axis& axis, int side);

// The inverse permittivity off its diagonal, at a cell's first corner or one so far from it.
Matrix off_diagonal_at(const StaggeredRows& rows, const Surroundings& near, const Cell& shift);

}  // namespace lockstep::multidim
