// Runs the stages of stages.hpp. Their result is immutable, and each variant is built on demand.
#include "io/config/config.hpp"

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "io/config/complex_index.hpp"
#include "io/config/stages.hpp"
#include "io/text/input_file.hpp"
#include "io/text/strings.hpp"

namespace lockstep {
namespace {

using namespace config;

struct Document {
  std::deque<std::string> sources;  // the names that each Origin points to
  Entry tree;                       // with the overrides applied
  ConfigNode root;
  Parameters parameters;
  std::vector<std::string> warnings;  // about the input files
};

Entry parse_document(const ConfigRequest& request, const std::string& name) {
  if (request.tree) return {"", {&name, 0}, request.tree};
  if (request.text) check_file_size(name, request.text->size(), limits::config_bytes);
  std::string bytes =
      request.text ? *request.text
                   : InputFile(name, InputFile::Pipes::allowed).read_all(limits::config_bytes);
  const Origin start{&name, 1};
  return {"", start, parse_yaml(decode_text(std::move(bytes), name), start)};
}

void read_settings(const ConfigRequest& request, Document& document) {
  const std::string& name =
      document.sources.emplace_back(request.path.empty() ? "config" : request.path.string());
  Entry& tree = document.tree = parse_document(request, name);
  for (const std::string& typed : request.overrides) {
    const std::string assignment = decode_text(typed, "--set");
    const std::string& source =
        document.sources.emplace_back(name + " (--set " + excerpt(assignment) + ")");
    apply_override(tree, assignment, {&source, 0});
  }
  for (const Entry& assignment : request.assignments) apply_assignment(tree, assignment);
  check_structure(tree, document.root);
}

// Only in `loaded` have the files' paths been made absolute, and the indices been fitted.
void copy_loaded(const ConfigNode& loaded, ConfigNode& setting) {
  if (setting.name == "index") setting.fit = loaded.nearest(setting.path()).fit;
  if (setting.name == "file") setting.text = loaded.nearest(setting.path()).text;
  for (ConfigNode& child : setting.children) copy_loaded(loaded, child);
}

std::string resolved_with(const Document& document, const std::vector<std::string>& overrides) {
  Entry tree = document.tree;
  for (const std::string& assignment : overrides) apply_override(tree, assignment, tree.origin);
  ConfigNode root;
  check_structure(tree, root);
  copy_loaded(document.root, root);
  return resolved_yaml(root);
}

// `key` is "probes" or "monitors".
void check_names(const ConfigNode& root, std::string_view key) {
  std::unordered_map<std::string_view, const ConfigNode*> named;
  for (const ConfigNode& item : root.under(key)) {
    const ConfigNode& name = item.at("name");
    if (name.text == "t" && key == "probes")
      throw name.error("'t' names the probes' times; choose another name");
    const auto [first, is_new] = named.emplace(name.text, &item);
    if (!is_new) {
      throw name.error(excerpt(name.text) + " is also the name of " + first->second->path() +
                       "; choose another");
    }
  }
}

// For settings under `run` and `checkpoint`, which compile_numbers has checked to be constants.
template <class T>
T constant(const ConfigNode& setting) {
  return static_cast<T>(setting.expression.constant().value_or(0));
}

RunOptions run_options(const ConfigNode& map) {
  RunOptions run;
  if (const ConfigNode* s = map.find("backend")) run.backend = s->text;
  if (const ConfigNode* s = map.find("streams")) run.streams = constant<int>(*s);
  if (const ConfigNode* s = map.find("threads")) run.threads = constant<int>(*s);
  if (const ConfigNode* s = map.find("fuse")) run.fuse = constant<Index>(*s);
  for (const ConfigNode& device : map.under("devices"))
    run.devices.push_back(constant<int>(device));
  if (const ConfigNode* s = map.find("memory_limit")) {
    try {
      run.memory_limit = parse_bytes(s->text);
    } catch (const BadValue& error) {
      throw s->error(error.what());
    }
  }
  return run;
}

CheckpointOptions checkpoint_options(const ConfigNode& map) {
  CheckpointOptions checkpoint;
  if (const ConfigNode* s = map.find("every")) checkpoint.every = constant<Index>(*s);
  if (const ConfigNode* s = map.find("wall_time")) {
    if (constant<double>(*s) <= 0) throw s->error("must be positive; give a time such as 10 min");
    checkpoint.wall_time = constant<double>(*s);
  }
  return checkpoint;
}

// Settings that share a file and its options share its warnings, which the first of them gives.
void report_files(Document& document, Config& config) {
  std::unordered_set<const LoadedData*> warned;
  for (const ConfigNode* setting : settings_with_files(document.root)) {
    const LoadedData& data = *setting->data;
    if (const auto span = data.table.measured())
      config.tables.push_back({setting->path(), setting->at("file").text, setting->shape->variable,
                               *span, data.report});
    if (!warned.insert(&data).second) continue;
    for (const std::string& warning : data.report.warnings)
      document.warnings.emplace_back(setting->error(warning).what());
  }
}

}  // namespace

Config read_config(const ConfigRequest& request) {
  const auto document = std::make_shared<Document>();
  ConfigNode& root = document->root;
  read_settings(request, *document);
  for (const char* key : {"probes", "monitors"}) check_names(root, key);
  document->parameters = compile_numbers(root);

  Config config;
  if (const ConfigNode* run = root.find("run")) config.run = run_options(*run);
  if (const ConfigNode* s = root.find("checkpoint")) config.checkpoint = checkpoint_options(*s);
  config.output = std::filesystem::path(document->sources[0]).stem().concat(".h5");
  if (const ConfigNode* output = root.find("output")) {
    if (const ConfigNode* file = output->find("file")) config.output = file->text;
    if (const ConfigNode* level = output->find("compression")) config.compression = level->code;
  }
  config.inputs = load_files(root, request);
  if (!request.text && !request.tree)
    config.inputs.insert(config.inputs.begin(), absolute(request.path));
  report_files(*document, config);
  fit_indices(root);
  config.resolved = resolved_yaml(root);
  config.resolved_with = [document](const std::vector<std::string>& overrides) {
    return resolved_with(*document, overrides);
  };
  config.physics = [document] { return physics_lines(document->root, document->parameters); };
  config.study.sweep = document->parameters.study.sweep;
  config.study.problem = [document](Index variant) {
    Problem problem = build_problem(document->root, document->parameters, variant);
    // The problem may outlive the config, so it keeps the document alive.
    problem.locate = [document, locate = std::move(problem.locate)](const std::string& key) {
      return locate(key);
    };
    if (variant == 0)
      problem.warnings.insert(problem.warnings.begin(), document->warnings.begin(),
                              document->warnings.end());
    return problem;
  };
  return config;
}

std::optional<std::string> first_differing_key(const std::string& a, const std::string& b) {
  for (const auto& [text, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const std::vector<std::string_view> lines = split(*other, '\n');
    const std::unordered_set<std::string_view> others(lines.begin(), lines.end());
    for (const std::string_view line : split(*text, '\n')) {
      if (!line.empty() && !others.contains(line))
        return std::string(line.substr(0, line.find(" = ")));
    }
  }
  return std::nullopt;
}

}  // namespace lockstep
