// The values of one field at t = 0, in two or three dimensions.
#pragma once

#include "model/multidim/space.hpp"

namespace lockstep::multidim {

class NodeStart {
 public:
  // Some shapes with their weights in a cell, where -1 stands for the layers.
  using Weights = std::vector<std::pair<int, double>>;

  // `number` is the field's place in the state. A node takes the start of the shape that it lies
  // in, unless a `blend` is given. Throws InputError for an array of the wrong shape.
  NodeStart(const Space& space, std::string field, int number, unsigned on_faces,
            std::function<Weights(const Cell&)> blend = {});

  // Sets the field's nodes in some planes of the scheme, and leaves their other cells. A plane may
  // be a periodic image, or lie beyond a wall.
  void fill(const Space& space, Range planes, double* cells) const;

  // The values of consecutive nodes within one plane. They are counted through all planes.
  std::vector<double> values(const Space& space, Range nodes) const;

 private:
  const Start* start_at(const Space& space, const Layer* layer) const;
  const Start* start_in(const Space& space, int shape) const;
  std::vector<double> sample(const Space& space, const Start* start, Range nodes) const;
  void add_shapes(const Space& space, Range nodes, std::vector<double>& values) const;

  std::string field_;
  int number_;
  unsigned on_faces_;
  std::function<Weights(const Cell&)> blend_;
  bool has_shapes_ = false;  // that give this field a start
};

// The starts of `initial` and of each layer and shape, with the names of their fields.
std::vector<std::pair<std::string, const Start*>> given_starts(const Problem& problem);

}  // namespace lockstep::multidim
