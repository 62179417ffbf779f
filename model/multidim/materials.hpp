// Turns the materials of layers and shapes into tables of rows.
//
// Away from shapes, a quantity is averaged over each half of a cell along x, so a layer may end
// anywhere. Across x, it is sampled at the cell's centre.
#pragma once

#include "model/multidim/mixture.hpp"
#include "model/multidim/row_table.hpp"
#include "model/recording/material_maps.hpp"

namespace lockstep::multidim {

// The quantities round one cell. Beyond a wall, the material at the wall goes on.
class Surroundings {
 public:
  // The layers' quantities in a half of a plane.
  struct Half {
    std::vector<double> values;
    std::array<Index, 2> strides{};
    double contact = 0;  // what contact resistances add to the first quantity
  };

  // `halves` are the second of the previous plane, the cell's own two, and the first of the next.
  Surroundings(const Space& space, const std::array<Half, 4>& halves, const Cell& own,
               Mixture& own_mixture)
      : cell(own), mixture(own_mixture), space_(space), halves_(halves) {}

  // The layers' mean over the first half of the cell along x, or over the second. The halves -1 and
  // 2 are its neighbours'. `y` and `z` count cells from it.
  double half(int quantity, int number, Index y = 0, Index z = 0) const {
    const Half& own = halves_[to_size(number + 1)];
    return own.values[to_size(space_.axes[1].nearest(cell[1] + y) * own.strides[0] +
                              space_.axes[2].nearest(cell[2] + z) * own.strides[1] + quantity)];
  }
  // The mean along x over a cell's length round its centre or its first face.
  double along_x(int quantity, bool on_face, Index y = 0, Index z = 0) const {
    return (half(quantity, 0, y, z) + half(quantity, on_face ? -1 : 1, y, z)) / 2;
  }
  double contact(int number) const { return halves_[to_size(number + 1)].contact; }
  // A cell's size round a node of this cell, or of one so far from it.
  Region around(unsigned on_faces, const Cell& shift = {}) const {
    Point point = position_of(cell, on_faces);
    for (std::size_t a = 0; a < 3; ++a) point[a] += real(shift[a]);
    return region_around(point, 0.5, 0.5, space_.dimensions);
  }

  Cell cell;
  Mixture& mixture;  // for any region with shapes

 private:
  const Space& space_;
  const std::array<Half, 4>& halves_;
};

// Makes the laws, which give `width` quantities, give the inverse of one of them after those.
void add_inverse(std::vector<MaterialLaw>& laws, int quantity, int width);

class Materials {
 public:
  // The laws are those of the space's segments, with `quantities` each. Contact resistances add to
  // the first of those.
  Materials(const Space& space, std::vector<MaterialLaw> laws, int quantities);

  const std::shared_ptr<const Laws>& laws() const { return laws_; }

  // `make_row` fills a row of `width`, which is 0 on entry. It may run on several threads.
  std::shared_ptr<const RowTable> tabulate(
      int width, std::function<void(const Surroundings&, double* row)> make_row) const;

  // A property, from the means of the quantities over a cell.
  struct Property {
    MaterialMaps::Map map;
    std::function<double(const double* means)> value;
  };
  // The maps of these, and of the shapes.
  MaterialMaps maps(const std::vector<Property>& properties) const;

 private:
  std::shared_ptr<const Laws> laws_;
  std::shared_ptr<const Cuts> cuts_;
};

// The maps whose values are the columns of a table.
MaterialMaps maps_of(const Space& space, std::vector<MaterialMaps::Map> maps,
                     std::shared_ptr<const RowTable> table);

}  // namespace lockstep::multidim
