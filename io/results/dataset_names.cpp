#include "io/results/dataset_names.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

// A group's datasets that fit in one table: those of one shape and at most 1D, but no coordinate.
std::vector<const Array*> group_columns(const FileReader& file, const std::string& group) {
  std::vector<const Array*> found;
  for (const Array* array : file.arrays(group)) {
    if (array->group() == group && array->dimensions.size() <= 1 && !array->is_coordinate() &&
        (found.empty() || array->shape() == found.front()->shape())) {
      found.push_back(array);
    }
  }
  return found;
}

}  // namespace

std::vector<const Array*> named_arrays(const FileReader& file, const std::string& name) {
  const std::string path = name.starts_with('/') ? name : "/" + name;
  if (const Array* array = file.find(path)) return {array};
  for (const Array* probe : file.arrays("/probes")) {
    if (!probe->name.empty() && (probe->name == name || "/probes/" + probe->name == path)) {
      return {probe};
    }
  }
  const std::string group = path.substr(0, path.find_last_not_of('/') + 1);
  if (!group.empty()) {
    std::vector<const Array*> found = group_columns(file, group);
    // A field monitor's wavelengths alone would pass for its table.
    for (const Array* array : file.arrays(group)) {
      if (array->dimensions.size() < 2 || !(found.empty() || group.starts_with("/monitors/")))
        continue;
      throw InputError(fmt::format("{} of {} is a group; name one of its datasets, such as {}",
                                   name, file.path().string(), array->path));
    }
    if (!found.empty()) return found;
  }
  return {&file.require(path)};
}

const Array& named_numbers(const FileReader& file, const std::string& name) {
  const std::vector<const Array*> arrays = named_arrays(file, name);
  const Array& array = *arrays.front();
  if (arrays.size() > 1) {
    throw InputError(fmt::format("{} of {} is a group; name one of its datasets, such as {}", name,
                                 file.path().string(), array.path));
  }
  if (array.text) {
    throw InputError(fmt::format("{} of {} holds text, not numbers; name another dataset",
                                 array.path, file.path().string()));
  }
  return array;
}

}  // namespace lockstep
