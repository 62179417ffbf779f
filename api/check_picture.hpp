// The picture of `check --plot`: the grid in two or three dimensions, and the fits of indices.
#pragma once

#include "api/api.hpp"
#include "model/model.hpp"

namespace lockstep::api {

// Throws InputError if the model has neither.
void draw_check(const Model& model, const std::vector<FittedMaterial>& fits, const Output& picture,
                const std::vector<std::filesystem::path>& inputs);

}  // namespace lockstep::api
