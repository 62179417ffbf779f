#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "api/api.hpp"
#include "io/config/yaml.hpp"
#include "io/results/compare_array.hpp"
#include "io/results/dataset_names.hpp"

namespace lockstep::api {
namespace {

// `where` names a field if any differs, since all other datasets follow from the fields.
Verdict sum_up(const std::vector<FileDifference>& differences) {
  Verdict verdict;
  const FileDifference* first = nullptr;
  const auto weight = [](const FileDifference& d) {
    const bool is_top_level = d.dataset.rfind('/') == 0;
    return std::pair(is_top_level, d.first_at.size());
  };
  for (const FileDifference& difference : differences) {
    const Difference& values = difference.values;
    verdict.max_abs_error = std::max(verdict.max_abs_error, values.max_abs_error);
    verdict.max_ulp =
        std::max(verdict.max_ulp, static_cast<Index>(std::min<std::uint64_t>(
                                      values.max_ulp, std::numeric_limits<Index>::max())));
    if (!difference.agrees() && (!first || weight(difference) > weight(*first)))
      first = &difference;
  }
  verdict.agrees = first == nullptr;
  verdict.identical = verdict.agrees && verdict.max_ulp == 0;
  if (!first) return verdict;

  verdict.where = first->dataset.substr(1);
  if (!first->problem.empty()) verdict.where += ": " + first->problem;
  verdict.first_difference = first->first_cell;
  if (!first->first_at.empty())
    verdict.where += fmt::format("[{}]", fmt::join(first->first_at, ", "));
  return verdict;
}

CompareResult result_of(const std::vector<FileDifference>& differences) {
  CompareResult result{sum_up(differences)};
  for (const FileDifference& difference : differences)
    result.datasets.push_back({sum_up({difference}), difference.dataset});
  return result;
}

// The field that a user's equation names first, or an empty string for a built-in equation.
std::string first_written_field(const FileReader& file) {
  const Array* text = file.find(config_path);
  if (text == nullptr || !text->text) return "";
  const std::string source = file.path().string();
  const config::YamlPtr root = config::parse_yaml(file.texts(*text).at(0), {&source, 1});
  for (const config::Entry& section : root->entries) {
    if (section.key != "update" && section.key != "rates") continue;
    // A list holds stages, each of which is a map.
    for (const config::YamlNode* node = section.value.get(); !node->entries.empty();
         node = node->entries.front().value.get()) {
      if (node->type == config::YamlNode::Type::map) return node->entries.front().key;
    }
  }
  return "";
}

// The field that has the other dataset's name, or else the first. HDF5 lists datasets by name,
// which puts the first field of most built-in equations first.
const Array& default_field(const FileReader& file, const ArrayName& other) {
  const std::vector<const Array*> fields = file.fields();
  if (fields.empty()) {
    throw InputError(
        fmt::format("{} stores no field; choose a dataset with --dataset", file.path().string()));
  }
  const std::string namesake = std::filesystem::path(other.dataset).filename();
  for (const std::string& name : {namesake, first_written_field(file), std::string("psi_re")}) {
    const auto found = std::ranges::find(fields, "/" + name, &Array::path);
    if (found != fields.end()) return **found;
  }
  return *fields.front();
}

// False for a .npy file and for another program's dataset. Throws for another program's file
// that is given without a dataset.
bool is_in_a_result(const ArrayName& name) {
  if (name.is_npy()) return false;
  const FileReader file(name.file, FileReader::Mode::foreign);
  if (!file.text_attribute("lockstep_version").empty()) return true;
  if (!name.dataset.empty()) return false;
  const std::vector<const Array*> arrays = file.arrays("");
  throw InputError(fmt::format(
      "{0} is an HDF5 file that Lockstep did not write; name a dataset in it, as {0}:{1}",
      name.file.string(), arrays.empty() ? "/path" : arrays.front()->path));
}

}  // namespace

CompareResult compare(const CompareRequest& request) {
  const ArrayName a = ArrayName::parse(request.expected);
  const ArrayName b = ArrayName::parse(request.actual);
  const bool a_is_ours = is_in_a_result(a);
  const bool b_is_ours = is_in_a_result(b);
  if (!a_is_ours && !b_is_ours) {
    throw InputError(fmt::format("neither {} nor {} is a result of Lockstep's; one must be",
                                 a.file.string(), b.file.string()));
  }
  if (a_is_ours && b_is_ours && a.dataset.empty() && b.dataset.empty()) {
    std::vector<FileDifference> differences = compare_files(a.file, b.file, request.tolerance);
    if (request.dataset.empty()) return result_of(differences);
    const FileReader file(a.file);
    const std::vector<const Array*> wanted = named_arrays(file, request.dataset);
    std::erase_if(differences, [&](const FileDifference& difference) {
      return std::ranges::find(wanted, difference.dataset, &Array::path) == wanted.end();
    });
    if (differences.empty())
      throw InputError(request.dataset + " holds no results; choose another dataset");
    return result_of(differences);
  }

  // Of two results, the one that names a dataset stands for the array.
  const bool result_is_first = a_is_ours && (!b_is_ours || !b.dataset.empty());
  const ArrayName& ours = result_is_first ? a : b;
  if (!ours.dataset.empty() && !request.dataset.empty()) {
    throw InputError(fmt::format("both --dataset and {}:{} name a dataset; leave one out",
                                 ours.file.string(), ours.dataset));
  }
  const ArrayName& other = result_is_first ? b : a;
  const FileReader file(ours.file);
  const std::string& name = ours.dataset.empty() ? request.dataset : ours.dataset;
  const auto [difference, compared] =
      compare_array(file, name.empty() ? default_field(file, other) : named_numbers(file, name),
                    ForeignArray(other), result_is_first ? Expected::result : Expected::foreign,
                    request.tolerance);
  CompareResult result = result_of({difference});
  result.compared = compared;
  return result;
}

}  // namespace lockstep::api
