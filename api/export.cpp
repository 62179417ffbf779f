#include <fmt/format.h>

#include <fstream>

#include "api/outputs.hpp"
#include "io/results/dataset_names.hpp"
#include "io/results/export_csv.hpp"
#include "io/results/export_npy.hpp"
#include "io/results/export_vtk.hpp"

namespace lockstep::api {
namespace {

// A lone text, such as /config, is written as it is, and not as a table.
void check_export_name(const std::filesystem::path& file, const Array& array,
                       const Callbacks& callbacks) {
  const std::string_view format = promised_format(file);
  const bool is_table = format == "CSV" || format == "TSV";
  const bool lone_text = array.text && array.shape().empty();
  if (format.empty() || format == "plain text") return;
  if (lone_text && (is_table || format == "YAML"))
    return callbacks.warn(name_warnings(file, "YAML"));
  if (!lone_text && (is_table || format == "NumPy")) return;
  throw InputError(fmt::format(
      "the name {} promises {}, but export writes {} only as {}; end the name in one of those{}",
      file.string(), format, array.path, lone_text ? ".yaml or .txt" : ".csv, .tsv or .npy",
      format == "a picture" ? ", or draw it with `lockstep plot`"
      : array.is_field()    ? ", or in .vtkhdf for ParaView"
                            : ""));
}

// An image has one grid. So in 1D, a field on the faces goes into it only if it is named.
std::vector<const Array*> image_fields(const FileReader& file, const std::string& dataset,
                                       const Callbacks& callbacks) {
  std::vector<const Array*> fields = file.fields();
  if (fields.empty()) {
    throw InputError(fmt::format(
        "{} stores no field, and a .vtkhdf holds nothing else; export a dataset as .csv or .npy",
        file.path().string()));
  }
  if (!dataset.empty()) {
    const Array* named = named_arrays(file, dataset).front();
    if (named->is_field()) return {named};
    throw InputError(fmt::format(
        "{} is no field, and a .vtkhdf holds nothing else; export it as .csv, or name a field "
        "such as {}",
        dataset, fields.front()->leaf()));
  }
  const Index cells = std::ranges::min(fields, {}, &Array::row_size)->row_size();
  std::erase_if(fields, [&](const Array* field) {
    if (field->row_size() == cells) return false;
    callbacks.warn(
        {fmt::format("{} lies on the cells' faces, and is left out; name it to export it alone",
                     field->leaf())});
    return true;
  });
  return fields;
}

Index image_variant(const FileReader& file, const Array& field, std::optional<Index> variant) {
  const std::string name = file.path().string();
  if (!field.per_variant) {
    if (!variant) return 0;
    throw InputError(name + " holds no sweep, so it has no variant to choose");
  }
  if (variant && -field.variants <= *variant && *variant < field.variants)
    return (*variant + field.variants) % field.variants;
  throw InputError(
      fmt::format("{} holds a sweep, and a .vtkhdf takes one variant; give --variant with 0 to {}, "
                  "or -1 for the last",
                  name, field.variants - 1));
}

}  // namespace

void check_table_request(const std::string& dataset, std::optional<Index> variant) {
  if (dataset.empty())
    throw InputError("DATASET is required; name one, or export all fields with -o NAME.vtkhdf");
  if (variant)
    throw InputError(
        "--variant is only for a .vtkhdf; other formats hold all variants, so leave it out");
}

void export_dataset(const std::filesystem::path& file, const std::string& dataset,
                    const Output& output, std::optional<Index> variant,
                    const Callbacks& callbacks) {
  refuse_irreplaceable(output.file, {file});
  const FileReader reader(file);
  const std::string_view format = promised_format(output.file);
  const bool is_image = format == "VTKHDF";
  if (!is_image) {
    check_table_request(dataset, variant);
    check_export_name(output.file, *named_arrays(reader, dataset).front(), callbacks);
  }
  if (std::error_code ignored; std::filesystem::exists(output.file, ignored) && !output.force) {
    throw InputError(fmt::format("{} exists; name another file, or replace it with --force",
                                 output.file.string()));
  }
  TempFile temporary = unlocked_temporary(output.file);
  if (is_image) {
    const std::vector<const Array*> fields = image_fields(reader, dataset, callbacks);
    export_vtk(reader, fields, image_variant(reader, *fields.front(), variant), temporary);
  } else if (format == "NumPy") {
    export_npy(reader, named_numbers(reader, dataset), temporary.contents());
  } else {
    std::ofstream out(temporary.path(), std::ios::binary);
    export_csv(file, dataset, out, format == "TSV" ? '\t' : ',');
  }
  temporary.publish(Durability::cached);
}

}  // namespace lockstep::api
