#include "app/table.hpp"

namespace lockstep {
namespace {

template <class Value>
std::vector<Value> column(const Rows& rows, std::size_t key) {
  std::vector<Value> values;
  for (const Json::Object& row : rows) values.push_back(std::get<Value>(row[key].second.value));
  return values;
}

std::vector<std::vector<double>> number_lists(const Rows& rows, std::size_t key) {
  std::vector<std::vector<double>> lists;
  for (const Json::List& list : column<Json::List>(rows, key)) {
    std::vector<double>& numbers = lists.emplace_back();
    for (const Json& item : list) numbers.push_back(std::get<double>(item.value));
  }
  return lists;
}

}  // namespace

std::vector<ReportColumn> report_columns(const Rows& rows, const Json::Object& units) {
  std::vector<ReportColumn> columns;
  for (std::size_t key = 0; !rows.empty() && key < rows.front().size(); ++key) {
    const auto& [name, first] = rows.front()[key];
    ReportColumn& added = columns.emplace_back();
    added.name = name;
    if (std::holds_alternative<bool>(first.value)) added.values = column<bool>(rows, key);
    if (std::holds_alternative<Index>(first.value)) added.values = column<Index>(rows, key);
    if (std::holds_alternative<double>(first.value)) added.values = column<double>(rows, key);
    if (std::holds_alternative<std::string>(first.value))
      added.values = column<std::string>(rows, key);
    if (std::holds_alternative<Json::List>(first.value)) added.values = number_lists(rows, key);
    for (const auto& [of, unit] : units) {
      if (of == name) added.unit = std::get<std::string>(unit.value);
    }
  }
  return columns;
}

}  // namespace lockstep
