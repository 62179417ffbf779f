#include "app/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "api/api.hpp"
#include "io/text/strings.hpp"
#include "io/text/suggestion.hpp"

namespace lockstep {
namespace {

using Action = std::function<ExitStatus(Ranks&)>;

Action printing(std::function<std::string()> text) {
  return [text = std::move(text)](Ranks& ranks) {
    if (ranks.is_root()) fmt::print("{}", text());
    return ExitStatus::done;
  };
}

// Prints a footer as it is written. Recent versions of CLI11 reflow it, which ruins the examples.
struct VerbatimFooter : CLI::Formatter {
  std::string make_footer(const CLI::App* /*app*/) const override { return {}; }
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    return Formatter::make_help(app, std::move(name), mode) + Formatter::make_footer(app);
  }
};

class CommandLine {
 public:
  explicit CommandLine(Arguments& arguments) : arguments_(arguments) {
    app_.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION "\n");
    app_.require_subcommand(0, 1);
    app_.formatter(std::make_shared<VerbatimFooter>());
    app_.footer(
        "Examples:\n"
        "  lockstep examples                    list the built-in configs\n"
        "  lockstep run laplacian               run one of them\n"
        "  lockstep examples laplacian > my.yaml\n"
        "  lockstep run my.yaml --set time.steps=500 --plot\n"
        "  lockstep bench my.yaml               which backend is fastest here?\n"
        "  lockstep validate my.yaml            do they agree?\n\n"
        "Exit status: 0 done, 1 a comparison failed, 2 bad input, 3 the run failed, 128+N signal "
        "N.");
    add_config_commands();
    add_file_commands();
    add_other_commands();
  }

  Action parse(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::CallForVersion& version) {
      return printing([text = std::string(version.what())] { return text; });
    } catch (const CLI::CallForHelp&) {
      return printing([text = app_.help()] { return text; });
    } catch (const CLI::ParseError& error) {
      const std::vector<std::string> given(words + 1, words + count);
      arguments_.json = std::find(given.begin(), given.end(), "--json") != given.end();
      throw usage_error(error.what(), given);
    }
    if (!action_) throw InputError("no command is given; `lockstep --help` lists them");
    arguments_.overrides.insert(arguments_.overrides.end(), run_keys_.begin(), run_keys_.end());
    return action_;
  }

  // What all ranks must agree on, as lines for api::require_same_job. A run compares what its
  // arguments mean, later. Any other command would silently do only rank 0's job.
  std::string job() const {
    const std::vector<CLI::App*> given = app_.get_subcommands();
    const std::string command = given.empty() ? "" : given.front()->get_name();
    std::string lines = "--version = " LOCKSTEP_VERSION "\nCOMMAND = " + command + "\n";
    if (given.empty() || command == "run") return lines;
    constexpr config::Names free_to_differ =
        "--backend --devices --threads --streams --fuse --memory-limit --quiet --json";
    for (const CLI::Option* option : given.front()->get_options()) {
      if (config::is_listed(free_to_differ, option->get_name())) continue;
      lines += fmt::format("{} = {}\n", option->get_name(),
                           config::in_quotes(fmt::format("{}", fmt::join(option->results(), " "))));
    }
    return lines;
  }

 private:
  CLI::App* add(const char* name, const char* purpose, const char* example, const Action& action) {
    CLI::App* command = app_.add_subcommand(name, purpose);
    command->footer(fmt::format("Example:\n  lockstep {} {}", name, example));
    command->callback([this, action] { action_ = action; });
    command->add_flag("--json", arguments_.json, "Print one JSON object and nothing else");
    command->add_flag("-q,--quiet", arguments_.quiet, "Print only warnings and errors");
    return command;
  }
  // Under mpirun, only rank 0 does the work of such a command.
  CLI::App* add(const char* name, const char* purpose, const char* example,
                ExitStatus (*command)(const Arguments&)) {
    return add(name, purpose, example, [&arguments = arguments_, command](Ranks& ranks) {
      return ranks.is_root() ? command(arguments) : ExitStatus::done;
    });
  }

  static CLI::Option* add_positional(CLI::App* command, const char* name, std::string& value,
                                     const char* purpose) {
    return command->add_option(name, value, purpose)->type_name("")->required();
  }

  void add_output(CLI::App* command, const char* purpose) {
    command->add_option("-o,--output", arguments_.output, purpose)->type_name("FILE");
    command->add_flag("--force", arguments_.force, "Replace a file that would otherwise be kept");
  }

  // Such a flag becomes an override of a key under `run`, so both are checked in the same way.
  void add_run_key(CLI::App* command, std::string flag, const char* type, const char* purpose) {
    std::string key = "run." + flag.substr(2);
    std::replace(key.begin(), key.end(), '-', '_');
    const auto set = [this, key](const std::string& value) {
      run_keys_.push_back(key + "=" + (key == "run.devices" ? "[" + value + "]" : value));
    };
    command->add_option_function<std::string>(std::move(flag), set, purpose)
        ->type_name(type)
        ->take_last();
  }

  void add_plot_choice(CLI::App* plot) {
    api::PlotChoice& choice = arguments_.picture;
    plot->add_option("--dataset", choice.datasets, "A dataset, probe or group to draw; repeatable")
        ->type_name("NAME")
        ->allow_extra_args(false);
    add_list(plot, "--frame", choice.frames, "N,N", "The frames to draw; -1 is the last");
    plot->add_option("--variant", choice.variant, "Draw this variant of a sweep as a single run")
        ->type_name("N");
    plot->add_option("--slice", choice.slices,
                     "The plane or line to draw, such as z=5mm; repeatable")
        ->type_name("AXIS=PLACE")
        ->allow_extra_args(false);
    plot->add_option("--range", choice.range, "The horizontal axis's ends, such as 400nm:600nm")
        ->type_name("FROM:TO");
    plot->add_option("--limits", choice.limits, "The least and the greatest value to show")
        ->type_name("LOW:HIGH");
    plot->add_flag("--log", choice.log, "Show the values' magnitudes on a logarithmic scale");
  }

  void add_config(CLI::App* command, const char* output, bool lists_streams_and_fuse = false) {
    add_positional(command, "CONFIG", arguments_.input, "A YAML file, or the name of an example")
        ->required(command->get_name() != "validate");
    command->add_option("--set", arguments_.overrides, "Change a key of the config; repeatable")
        ->type_name("KEY.PATH=VALUE")
        ->allow_extra_args(false);
    add_output(command, output);
    add_run_key(command, "--backend", "NAME", "auto, cuda, opencl, kokkos, cpu or reference");
    add_run_key(command, "--devices", "I,J", "The backend's devices to split over; one may repeat");
    add_run_key(command, "--threads", "N", "Threads on the host");
    add_run_key(command, "--memory-limit", "SIZE", "The most to use on a device, such as 2GiB");
    if (lists_streams_and_fuse) return;
    add_run_key(command, "--streams", "N", "Parts of the domain on each device");
    add_run_key(command, "--fuse", "N", "Steps per pass through memory; 1 is the plain kernel");
  }

  template <class Value>
  static CLI::Option* add_list(CLI::App* command, const char* flag, std::vector<Value>& values,
                               const char* type, const char* purpose) {
    return command->add_option(flag, values, purpose)
        ->type_name(type)
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void add_backend_lists(CLI::App* command) {
    add_list(command, "--backends", arguments_.backends, "A,B",
             "The backends to use; by default all");
    add_list(command, "--require", arguments_.required, "A,B",
             "Fail if one of these is unavailable");
  }

  void add_config_commands() {
    CLI::App* run =
        add("run", "Run a simulation and write HDF5", "laplacian --backend cuda -o out.h5",
            [&arguments = arguments_](Ranks& ranks) { return run_command(arguments, ranks); });
    add_config(run, "The result, in place of output.file");
    run->add_flag("--resume", arguments_.resume,
                  "Continue from the checkpoint, or extend the finished result");
    run->add_flag("--plot", arguments_.plot, "Also draw the result, as a .png beside it");
    run->add_option("--trace", arguments_.trace,
                    "Write a Chrome trace of kernels, copies and writes")
        ->type_name("FILE.json");

    CLI::App* check = add("check", "Check a config and print its grid, dt, steps and sizes",
                          "my.yaml", check_command);
    add_config(check, "The result, in place of output.file; or the picture");
    check->add_flag("--plot", arguments_.plot,
                    "Draw the grid and any fits of indices, as NAME.check.png");

    CLI::App* bench = add("bench", "Time backends side by side",
                          "laplacian --backends cuda,opencl --streams 1,8", bench_command);
    add_config(bench, "The report; by default NAME.bench.h5", true);
    add_backend_lists(bench);
    add_list(bench, "--streams", arguments_.streams, "N,M", "Stream counts to time")
        ->check(CLI::Range(1, 1024));
    add_list(bench, "--fuse", arguments_.fuses, "N,M",
             "Steps per pass to time; 1 is the plain kernel, auto the default")
        ->transform([](const std::string& word) { return word == "auto" ? "0" : word; })
        ->check(CLI::Range(0, 1 << 30));
    bench->add_option("--repeats", arguments_.repeats, "Timed runs after the warm-up (5)")
        ->type_name("N")
        ->check(CLI::Range(1, 100'000));

    CLI::App* validate = add("validate", "Compare every backend with the reference",
                             "my.yaml --require cuda", validate_command);
    add_config(validate, "The report; by default NAME.validation.h5");
    add_backend_lists(validate);
    validate->add_flag("--suite", arguments_.suite,
                       "Run the built-in exact and conformance cases instead");

    add_config(add("converge", "Halve the spacing twice; report order and error", "my.yaml",
                   converge_command),
               "Also write the table as HDF5");
  }

  void add_file_commands() {
    CLI::App* compare = add("compare", "Compare a result with another, or with anyone's array",
                            "a.h5 b.h5 --rtol 1e-6", compare_command);
    add_positional(compare, "A", arguments_.input,
                   "The expected values: a result, a .npy file or FILE.h5:/path");
    add_positional(compare, "B", arguments_.second, "The other; by default the bits must be equal");
    compare
        ->add_option("--dataset", arguments_.dataset,
                     "The only dataset to compare; against an array, by default the first field")
        ->type_name("NAME");
    for (const auto& [flag, value] :
         {std::pair("--atol", &arguments_.atol), std::pair("--rtol", &arguments_.rtol)}) {
      const auto set = [flag = flag, value = value](double given) {
        if (!std::isfinite(given) || given < 0)
          throw CLI::ValidationError(flag, "give a finite number, 0 or more");
        *value = given;
      };
      compare->add_option_function<double>(flag, set, "Accept |B - A| <= atol + rtol |A|")
          ->type_name("X");
    }

    CLI::App* plot =
        add("plot", "Draw any file that Lockstep wrote", "result.h5 -o movie.gif", plot_command);
    add_positional(plot, "FILE", arguments_.input, "A result or a report");
    add_output(plot, "A .png, .svg or .gif; by default the file's name with .png");
    add_plot_choice(plot);

    CLI::App* table = add("export", "Write a dataset as CSV or .npy, or the fields for ParaView",
                          "result.h5 spectrum/R -o R.csv", export_command);
    add_positional(table, "FILE", arguments_.input, "A result or a report");
    add_positional(table, "DATASET", arguments_.second,
                   "Its path, or a probe's name; a .vtkhdf takes all fields without it")
        ->required(false);
    add_output(table, "A .csv, .tsv, .npy or .vtkhdf; by default CSV goes to stdout");
    table->add_option("--variant", arguments_.variant, "The variant of a sweep, for a .vtkhdf")
        ->type_name("N");
  }

  void add_other_commands() {
    add("devices", "List backends and devices, and why one is unavailable", "--json",
        devices_command);
    add("examples", "List the built-in configs, or print one", "laplacian > my.yaml",
        examples_command)
        ->add_option("NAME", arguments_.input, "The one to print")
        ->type_name("");
    add("schema", "Print the JSON Schema of configs, for editors", "> lockstep.schema.json",
        printing(config_schema));
    CLI::App* completion =
        add("completion", "Print a script that completes commands in a shell",
            "bash > ~/.bash_completion",
            printing([this] { return completion_script(arguments_.second, outline()); }));
    add_positional(completion, "SHELL", arguments_.second, "bash, zsh or fish");
  }

  std::vector<CommandOutline> outline() const {
    std::vector<CommandOutline> commands;
    for (const CLI::App* command : app_.get_subcommands(nullptr)) {
      CommandOutline& added = commands.emplace_back(
          CommandOutline{command->get_name(), command->get_description(), {}});
      for (const CLI::Option* option : command->get_options()) {
        for (const std::string& name : option->get_lnames()) added.flags.push_back("--" + name);
      }
    }
    return commands;
  }

  InputError usage_error(const std::string& cause, const std::vector<std::string>& words) const {
    std::vector<std::string> names;
    for (const CommandOutline& command : outline()) {
      names.push_back(command.name);
      if (words.empty() || command.name != words.front()) continue;
      for (const std::string& word : words) {
        const std::string flag = word.substr(0, word.find('='));
        if (!flag.starts_with("--") ||
            std::find(command.flags.begin(), command.flags.end(), flag) != command.flags.end())
          continue;
        return InputError(
            fmt::format("{} has no flag {}; {}", command.name, flag, suggest(flag, command.flags)));
      }
      return InputError(fmt::format("{}; see `lockstep {} --help`", cause, command.name));
    }
    if (words.empty() || words.front().starts_with('-'))
      return InputError(cause + "; see `lockstep --help`");
    return InputError(
        fmt::format("there is no command '{}'; {}", words.front(), suggest(words.front(), names)));
  }

  Arguments& arguments_;
  CLI::App app_{"Steps finite-difference problems, with the same bits on every backend.",
                "lockstep"};
  std::vector<std::string> run_keys_;
  Action action_;
};

}  // namespace

Action parse_command_line(int count, char** words, Arguments& arguments) {
  // The action may refer to the parser, so it keeps the parser alive.
  const auto line = std::make_shared<CommandLine>(arguments);
  return [line, action = line->parse(count, words)](Ranks& ranks) {
    if (ranks.size > 1) api::require_same_job(ranks, line->job());
    return action(ranks);
  };
}

}  // namespace lockstep
