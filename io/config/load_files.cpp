// Loads the files that a config names, and its lists of cell values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "io/config/index_file.hpp"
#include "io/config/stages.hpp"
#include "io/tables/csv.hpp"
#include "io/tables/npy.hpp"
#include "io/text/input_file.hpp"
#include "io/text/missing_physics.hpp"
#include "io/text/strings.hpp"
#include "model/table.hpp"

namespace lockstep::config {
namespace {

using SharedValues = std::shared_ptr<const std::vector<double>>;

ListedStart listed(const SharedValues& values, std::string name) {
  return {std::ssize(*values), std::move(name), [values](Index first, std::span<double> out) {
            std::copy_n(values->begin() + first, out.size(), out.begin());
          }};
}

LoadedData loaded_from(TableData table, const std::string& name) {
  if (table.axis.empty())
    return {{}, listed_start(std::move(table.values), name), std::move(table.report)};
  Function function = interpolated(table.axis, table.values);
  table.axis.insert(table.axis.end(), table.values.begin(), table.values.end());
  return {std::move(function), listed_start(std::move(table.axis), name), std::move(table.report)};
}

// Its numbers are listed only to be hashed.
LoadedData loaded_from(MeasuredIndex index, const std::string& name) {
  std::vector<double> numbers;
  for (int i = 0; i <= 64; ++i)
    numbers.push_back(std::lerp(index.span.first, index.span.second, i / 64.0));
  numbers.insert(numbers.end(), index.rows.begin(), index.rows.end());
  for (const double wavelength : std::vector(numbers))
    numbers.insert(numbers.end(), {index.n(wavelength), index.k(wavelength)});
  return {{}, listed_start(std::move(numbers), name), {}, std::move(index)};
}

// A binary file is read by range, so a large one is searched for gaps only if the user asks.
LoadedData with_gaps_checked(ListedStart cells, const GapMarks& marks) {
  constexpr Index most_searched = 1 << 20;
  if (cells.size == 0 || marks.denied() || (!marks.any() && cells.size > most_searched))
    return {{}, std::move(cells)};
  TableData data;
  data.values.resize(to_size(cells.size));
  cells.read(0, data.values);
  if (marks.any()) {
    std::ranges::replace_if(
        data.values, [&](double value) { return marks.matches(value); },
        std::numeric_limits<double>::quiet_NaN());
    data.report.gaps = fill_gaps(data.values, cells.name);
  }
  if (const auto at = find_likely_mark(data.values))
    data.report.warnings.push_back(mark_warning(cells.name, data.values, *at));
  LoadedData loaded = loaded_from(std::move(data), cells.name);
  loaded.cells.shape = cells.shape;
  return loaded;
}

// An array has a value for each cell, or rows of a time or a position and a value.
LoadedData load_array(const ConfigNode& setting, std::size_t axes) {
  const auto& [shape, values] = *setting.array;
  const Shape::Contents contents = setting.shape->contents;
  const std::string& name = setting.at("file").text;
  const auto bad = std::ranges::find_if_not(values, [](double v) { return std::isfinite(v); });
  if (bad != values.end()) {
    throw setting.error(fmt::format("the array holds {} at item {}; give finite numbers", *bad,
                                    bad - values.begin()));
  }
  if (contents != Shape::Contents::table && (axes > 1 || shape.size() == 1) && !values.empty()) {
    LoadedData loaded{{}, listed({setting.array, &values}, "the array")};
    loaded.cells.shape = shape;
    return loaded;
  }
  if (contents == Shape::Contents::cells || shape.size() != 2 || shape[0] == 0 || shape[1] != 2) {
    throw setting.error(fmt::format(
        "{} does not fit here; give {}", name,
        contents == Shape::Contents::table   ? "N x 2 values, with a time and a value in each row"
        : contents == Shape::Contents::cells ? "one axis, with a value for each cell"
                                             : "one axis with a value for each cell, or N x 2 "
                                               "values with a position and a value in each row"));
  }
  TableData table{{},
                  {},
                  {.axis_columns = {"1"},
                   .value_column = "2",
                   .rows = shape[0],
                   .first_date = {},
                   .last_date = {},
                   .warnings = {}}};
  for (std::size_t at = 0; at < values.size(); at += 2) {
    table.axis.push_back(values[at]);
    table.values.push_back(values[at + 1]);
  }
  if (const auto fall = std::ranges::is_sorted_until(table.axis); fall != table.axis.end()) {
    throw setting.error(fmt::format("the array's first column falls in row {}; sort the rows by it",
                                    fall - table.axis.begin()));
  }
  return loaded_from(std::move(table), name);
}

std::vector<std::string> texts_of(const ConfigNode& map, std::string_view key) {
  std::vector<std::string> texts;
  for (const ConfigNode& item : map.under(key)) texts.push_back(item.text);
  return texts;
}

std::string text_of(const ConfigNode& map, std::string_view key) {
  const ConfigNode* setting = map.find(key);
  return setting ? setting->text : "";
}

CsvRequest csv_request(const ConfigNode& map, bool natural_units) {
  const std::string mark = text_of(map, "decimal");
  return {.name = map.at("file").text,
          .column = text_of(map, "column"),
          .decimal = mark.empty()      ? '\0'
                     : mark == "comma" ? ','
                                       : '.',
          .field = map.shape->contents == Shape::Contents::table ? "" : map.field_name(),
          .missing = map.find("missing") ? GapMarks(texts_of(map, "missing")) : GapMarks(),
          .time = texts_of(map, "time"),
          .date_format = text_of(map, "date_format"),
          .start = text_of(map, "start"),
          .dimension = natural_units ? Dimension::none : map.shape->dimension};
}

// Appends all that a setting says about its file.
void append_options(const ConfigNode& setting, std::vector<std::string>& options) {
  options.insert(options.end(), {setting.name, setting.text});
  for (const ConfigNode& child : setting.children) append_options(child, options);
}

class Loader {
 public:
  Loader(const ConfigRequest& request, bool natural_units, std::size_t axes)
      : request_(request), natural_units_(natural_units), axes_(axes) {}

  void load(ConfigNode& setting) {
    if (setting.shape->contents == Shape::Contents::none) {
      for (ConfigNode& child : setting.children) load(child);
    } else if (setting.array) {
      setting.data = std::make_shared<LoadedData>(load_array(setting, axes_));
    } else if (setting.type == YamlNode::Type::list) {
      load_list(setting);
    } else if (ConfigNode* file = setting.find("file")) {
      load_file(setting, *file);
    } else if (setting.name == "index" && setting.find("table")) {
      load_index_rows(setting);
    }
  }

  std::set<std::string> files;

 private:
  // A list that uses a swept parameter is left to build_problem.
  static void load_list(ConfigNode& list) {
    std::vector<double> values;
    for (const ConfigNode& item : list.children) {
      const auto constant = item.expression.constant();
      if (!constant) return;
      values.push_back(*constant);
    }
    list.data =
        std::make_shared<LoadedData>(LoadedData{{}, listed_start(std::move(values), "the list")});
  }

  static void load_index_rows(ConfigNode& index) {
    IndexRows rows;
    for (const ConfigNode& row : index.at("table").children) {
      const auto number = [&](std::size_t column) {
        if (const auto constant = row.children[column].expression.constant()) return *constant;
        throw row.error("this table cannot differ between variants; use no swept parameter in it");
      };
      rows.n.emplace_back(number(0), number(1));
      rows.k.emplace_back(number(0), number(2));
    }
    index.data = std::make_shared<LoadedData>(loaded_from(index_from_rows(rows), "the table"));
  }

  void load_file(ConfigNode& map, ConfigNode& file) {
    std::filesystem::path path = std::filesystem::absolute(request_.path.parent_path() / file.text);
    std::error_code missing;
    if (auto real = std::filesystem::canonical(path.parent_path(), missing); !missing)
      path = real / path.filename();
    file.text = path.string();
    files.insert(file.text);

    std::vector<std::string> options{std::string(map.shape->name)};
    append_options(map, options);
    std::shared_ptr<const LoadedData>& data = loaded_[options];
    try {
      if (!data) data = std::make_shared<LoadedData>(read_file(map, path));
    } catch (const InputError& error) {
      throw file.error(error.what());
    }
    map.data = data;
  }

  static std::string read_text(const std::string& path) {
    return decode_text(InputFile(path).read_all(limits::csv_bytes), path);
  }

  LoadedData read_file(const ConfigNode& map, const std::filesystem::path& path) const {
    const CsvRequest csv = csv_request(map, natural_units_);
    const Shape::Contents contents = map.shape->contents;
    if (contents == Shape::Contents::table)
      return loaded_from(read_time_table(read_text(csv.name), csv), csv.name);
    const std::string extension = lower_case(path.extension().string());
    const bool npy = extension == ".npy";
    const ConfigNode* dataset = map.find("dataset");
    const bool hdf5 = is_listed(".h5 .hdf5 .hdf", extension) ||
                      (dataset && !is_listed(".npy .csv .tsv .txt", extension));
    if (dataset && !hdf5) throw BadValue("only an .h5 file has a 'dataset'; remove that key");
    if (!npy && !hdf5) {
      if (map.shape->key("unit")) {
        if (!csv.column.empty())
          throw BadValue("n and k are found by their headings; remove 'column'");
        return loaded_from(
            read_index_file(read_text(csv.name), csv,
                            map.find("unit") ? find_unit(map.at("unit").text) : nullptr),
            csv.name);
      }
      const auto read = contents == Shape::Contents::cells ? read_cell_values : read_position_table;
      if (axes_ > 1 && contents == Shape::Contents::cells)
        throw BadValue("in 2D and 3D a start cannot be a CSV; save the array as .npy or .h5");
      TableData table = read(read_text(csv.name), csv);
      for (const std::string& column : table.report.axis_columns) {
        if (axes_ == 1 ||
            !is_listed("y z", lower_case(column.substr(0, column.find_first_of(" _([/")))))
          continue;
        throw BadValue(
            fmt::format("a table runs along x, but its positions are headed {}; head them x, or "
                        "give an array with a value for each cell",
                        excerpt(column)));
      }
      return loaded_from(std::move(table), csv.name);
    }
    if (map.find("unit"))
      throw BadValue("an array has a real index for each cell, and no 'unit'; remove that key");
    if (!csv.column.empty() || csv.decimal)
      throw BadValue("only a CSV file has a 'column' or a 'decimal'; remove that key");
    if (npy)
      return with_gaps_checked(axes_ > 1 ? open_npy_in_c_order(csv.name) : open_npy(csv.name),
                               csv.missing);
    if (!request_.open_dataset) throw BadValue("an .h5 file cannot be read here; use .npy or .csv");
    return with_gaps_checked(
        request_.open_dataset(path, dataset ? dataset->text : csv.field, axes_), csv.missing);
  }

  const ConfigRequest& request_;
  bool natural_units_;
  std::size_t axes_;
  std::map<std::vector<std::string>, std::shared_ptr<const LoadedData>> loaded_;
};

void append_settings_with_files(const ConfigNode& setting, std::vector<const ConfigNode*>& found) {
  if (setting.data) {
    if (setting.type == YamlNode::Type::map) found.push_back(&setting);
    return;
  }
  for (const ConfigNode& child : setting.children) append_settings_with_files(child, found);
}

}  // namespace

std::vector<const ConfigNode*> settings_with_files(const ConfigNode& root) {
  std::vector<const ConfigNode*> found;
  append_settings_with_files(root, found);
  return found;
}

std::vector<std::filesystem::path> load_files(ConfigNode& root, const ConfigRequest& request) {
  Loader loader(request, root.units() == Units::natural, root.shape->axes);
  loader.load(root);
  return {loader.files.begin(), loader.files.end()};
}

ListedStart listed_start(std::vector<double> values, std::string name) {
  return listed(std::make_shared<const std::vector<double>>(std::move(values)), std::move(name));
}

}  // namespace lockstep::config
