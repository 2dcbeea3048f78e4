// Defines the commands and their options. This is the only file that includes CLI11, which is slow to
// compile.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/usage.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::cli {
namespace {

// The option --set, and the options that are short for a --set.
class OverrideOptions {
 public:
  void add_to(CLI::App& command) {
    command
        .add_option("--set", assignments_,
                    "Override an input value, as in platform.network.link.bandwidth=400Gb/s")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
    for (auto& shortcut : shortcuts_) {
      command.add_option(shortcut.option, shortcut.value, shortcut.help)->type_name(shortcut.type);
    }
  }

  std::vector<Override> overrides() const {
    std::vector<Override> values;
    for (const auto& shortcut : shortcuts_) {
      if (shortcut.value && shortcut.replaces_ranks_per_node)
        values.push_back({"workload.ranks_per_node", {}});
    }
    for (const auto& assignment : assignments_) values.push_back(Override::parse(assignment));
    for (const auto& shortcut : shortcuts_) {
      if (shortcut.value) {
        values.push_back(Override::from_option(shortcut.path, shortcut.option, *shortcut.value));
      }
    }
    return values;
  }

 private:
  struct Shortcut {
    std::string option;
    std::string path;
    std::string type;
    std::string help;
    bool replaces_ranks_per_node = false;
    std::optional<std::string> value;
  };

  std::vector<std::string> assignments_;
  std::vector<Shortcut> shortcuts_{
      {"--ranks", "workload.ranks", "N", "Run a synthetic workload or a data-parallel profile on N ranks"},
      {"--nodes", "workload.nodes", "N",
       "Fill N nodes with ranks, or spread a trace or --ranks over N nodes"},
      {"--ranks-per-node", "workload.ranks_per_node", "N", "Put N ranks on each node"},
      {"--ranks-per-gpu", "workload.ranks_per_gpu", "N", "Put N ranks on each GPU", true},
      {"--threads-per-rank", "workload.threads_per_rank", "N", "Give each rank N cores"},
      {"--placement", "workload.placement", "ORDER",
       "Order in which ranks are assigned to nodes: block, cyclic or random"},
      {"--hostfile", "workload.hostfile", "FILE", "Place ranks on the hosts that FILE lists", true},
  };
};

// Several files, such as one trace file per rank, are treated as a workload that lists them under `trace`.
void set_workload_files(Scenario& scenario, const std::vector<std::string>& files) {
  scenario.workload = files.front();
  if (files.size() == 1) return;
  Node list{.kind = Node::Kind::list};
  for (const auto& file : files) list.children.push_back(Node::scalar(file));
  scenario.overrides.push_back({"workload.trace", list});
}

void add_seed(CLI::App& command, std::uint64_t& seed) {
  command.add_option("--seed", seed, "Random seed for jitter and random placement (default 1)")
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""));
}

void add_seed_and_solver(CLI::App& command, auto& options) {
  add_seed(command, options.seed);
  command.add_flag("--exact", options.exact,
                   "Solve every event with SimGrid's solver, which is the slow reference");
  command.add_flag_callback(
      "--no-fold", [&] { options.folds = false; },
      "Simulate every rank, even where others provably do the same");
}

CLI::Validator process_count_range() {
  return CLI::Range(1, 1 << 16).description("");
}

void add_output(CLI::App& command, OutputFile& output, const std::string& description) {
  command
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& path) { output.path = path; }, description)
      ->type_name("PATH")
      ->required();
  command.add_flag("-f,--force", output.may_replace, "Overwrite the output if it exists");
}

void add_force(CLI::App& command, bool& may_replace) {
  command.add_flag(
      "-f,--force", may_replace,
      "Overwrite existing output files even if forerun did not write them; inputs are never overwritten");
}

// Each command class stores the values of its options, and runs the command once they are parsed.
class RunCommand {
 public:
  explicit RunCommand(CLI::App& app) {
    auto& command = *app.add_subcommand("run", "Predict the run time of a workload on a platform");
    command
        .add_option(
            "PLATFORM", scenario_.platform,
            "The machine: a YAML file, a SimGrid XML file, or a shipped platform that forerun models lists")
        ->required();
    command
        .add_option("WORKLOAD", workload_,
                    "The program: a YAML file, the name of a shipped file, or a trace or its files")
        ->required();
    override_options_.add_to(command);
    add_seed_and_solver(command, scenario_);
    command
        .add_option("-j,--jobs", scenario_.processes,
                    "Maximum number of processes, which only several jobs or a search of layouts can use")
        ->check(process_count_range());
    command.add_flag("--json", options_.as_json, "Print the result as JSON, in base units");
    command.add_flag_callback(
        "--try", [this] { options_.trials = analysis::Trials::always; },
        "Simulate each change before advising it, even if the run is slow to simulate");
    command.add_flag_callback(
        "--no-try", [this] { options_.trials = analysis::Trials::never; },
        "Give advice without simulating it first");
    command.add_flag("-v,--verbose", options_.is_verbose,
                     "Print every assumption, including those with little effect");
    command.add_option("--report", options_.report, "Write the result as an HTML report")->type_name("FILE");
    command.add_option("--timeline", options_.timeline, "Write a timeline that Perfetto can open")
        ->type_name("FILE");
    add_force(command, options_.may_replace);
    command.callback([this] {
      scenario_.overrides = override_options_.overrides();
      set_workload_files(scenario_, workload_);
      run(scenario_, options_);
    });
  }

 private:
  Scenario scenario_;
  OverrideOptions override_options_;
  std::vector<std::string> workload_;
  RunOptions options_;
};

class SweepCommand {
 public:
  explicit SweepCommand(CLI::App& app)
      : command_(*app.add_subcommand("sweep", "Simulate the designs of a study, and rank them")) {
    command_.add_option("STUDY", request_.study, "The study: a YAML file or the name of a shipped file")
        ->required();
    command_
        .add_option("-o,--output", folder_,
                    "Folder for runs.csv, report.html and the stored predictions that a rerun reuses")
        ->type_name("DIR");
    override_options_.add_to(command_);
    add_seed_and_solver(command_, request_.options);
    command_.add_option("--merge", merged_, "Reuse the predictions of shards that ran in other folders")
        ->type_name("DIR");
    add_force(command_, request_.may_replace);
    repeated_ = command_.get_options();

    command_
        .add_option("-j,--jobs", request_.processes,
                    "Number of simulations to run in parallel (default: one per core)")
        ->check(process_count_range());
    command_.add_flag("--json", request_.as_json, "Print the rows and the verdict as JSON, in base units");
    command_.add_flag("--dry-run", request_.is_dry_run, "List and check the designs without simulating them");
    auto* shard = command_.add_option("--shard", request_.shard, "Run only shard I of N")->type_name("I/N");
    auto* slurm = command_.add_flag("--slurm", request_.uses_slurm, "Submit the shards as a Slurm job array")
                      ->excludes(shard);
    command_
        .add_option("--slurm-tasks", request_.slurm_tasks,
                    "Maximum number of job array tasks to split the designs across (default 16)")
        ->check(process_count_range())
        ->needs(slurm);
    command_
        .add_option("--slurm-option", request_.slurm_options,
                    "Pass an option to sbatch, as in --slurm-option=--partition=batch")
        ->allow_extra_args(false)
        ->needs(slurm);
    command_.add_flag("--wait", request_.waits, "Wait for the Slurm jobs, and print the verdict")
        ->needs(slurm);
    command_.callback([this] { sweep(request()); });
  }

 private:
  SweepRequest request() const {
    auto result = request_;
    result.options.overrides = override_options_.overrides();
    result.folder = folder_;
    result.merged = {merged_.begin(), merged_.end()};
    result.arguments = {"sweep", result.study};
    for (const CLI::Option* option : repeated_) {
      if (option->get_positional()) continue;
      for (const auto& value : option->results())
        result.arguments.push_back(option->get_name() + "=" + value);
    }
    return result;
  }

  CLI::App& command_;
  SweepRequest request_;
  OverrideOptions override_options_;
  std::string folder_;
  std::vector<std::string> merged_;
  std::vector<CLI::Option*> repeated_;  // the options that a Slurm job's command line repeats
};

class TraceCommands {
 public:
  explicit TraceCommands(CLI::App& app)
      : trace_(*app.add_subcommand("trace", "Record, show, convert, scale and compare traces")) {
    trace_.require_subcommand(1);
    auto& recording = *trace_.add_subcommand("record", "Record a trace of a program, without rebuilding it");
    add_output(recording, output_, "Folder for the trace, on a file system that every node can access");
    recording
        .add_option("--memory-load", memory_load_,
                    "Stream through memory on this many idle cores meanwhile, for calibrate compute")
        ->check(CLI::Range(1, 1 << 12).description(""))
        ->type_name("CORES");
    recording
        .add_option(
            "COMMAND", words_,
            "The command to record, after --: a launcher with its arguments, one rank, or a serial program")
        ->required();
    recording.positionals_at_end()->callback([this] { record(words_, output_, memory_load_); });

    auto& showing = add_reader("show", "Summarise a trace or any other workload, or dump it as text");
    auto* json = showing.add_flag("--json", view_.as_json, "Print the summary as JSON, in base units");
    auto* dump = showing.add_flag("--dump", view_.as_dump, "Print every record instead of the summary")
                     ->excludes(json);
    showing.add_option("--rank", view_.rank, "Dump only the records of this rank")
        ->check(CLI::Range(0, max_ranks).description(""))
        ->needs(dump);
    showing.callback([this] { show_trace(scenario(), view_); });

    auto& importing =
        add_reader("import", "Convert a trace to the native format, or pack a recording into one file");
    add_output(importing, output_, "The trace file to write");
    importing.callback([this] { import_trace(scenario(), output_); });

    auto& exporting = add_reader("export", "Write any workload as a native, OTF2 or SimGrid trace");
    add_output(exporting, output_,
               "The trace file to write; for OTF2 and SimGrid, an index file with a folder beside it");
    exporting
        .add_option("--format", format_,
                    "Trace format (default: otf2 for .otf2, simgrid for .txt and .ti, otherwise native)")
        ->transform(CLI::IsMember({"native", "otf2", "simgrid"}, CLI::ignore_case));
    exporting.callback([this] { export_trace(scenario(), output_, format_); });
    add_scaling();
    add_comparing();
  }

 private:
  void add_scaling() {
    auto& command = *trace_.add_subcommand(
        "scale", "Learn a scaling model from traces, as a workload that runs on any number of ranks");
    command
        .add_option("TRACE", scale_.traces,
                    "Three or more traces of the same program, on different numbers of ranks")
        ->required();
    add_learning_options(command).callback([this] { scale_traces(scale_, output_, view_.as_json); });

    auto& learning = *trace_.add_subcommand(
        "learn", "Record a program on several numbers of ranks, and learn its scaling model");
    learning
        .add_option("--ranks", series_.ranks,
                    "Three or more numbers of ranks, each of which replaces {ranks} in turn")
        ->required()
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, max_ranks).description(""))
        ->type_name("N,N,N");
    learning
        .add_option(
            "--prepare", series_.preparation,
            "A shell command that runs before each recording, such as one that divides a mesh among {ranks}")
        ->type_name("COMMAND");
    add_learning_options(learning)
        .add_option("COMMAND", series_.command,
                    "The command to record, after --, such as mpirun -n {ranks} ./solver")
        ->required();
    learning.positionals_at_end()->callback(
        [this] { record_and_scale(series_, scale_, output_, view_.as_json); });
  }

  CLI::App& add_learning_options(CLI::App& command) {
    add_output(command, output_, "The YAML file to write the scaling model to");
    command
        .add_option("--param", scale_.params,
                    "A problem-size parameter with its value in each trace, as in n=100,200,400, or one "
                    "value for all")
        ->type_name("NAME=VALUES")
        ->allow_extra_args(false);
    command.add_flag("--anonymize", scale_.is_anonymous,
                     "Remove every name from the model, and list the information that remains");
    command.add_option("--platform", scale_.platform,
                       "Platform on which the self-check compares run times (default gpu-cluster)");
    command.add_flag("--json", view_.as_json, "Print the result as JSON, in base units");
    return command;
  }

  void add_comparing() {
    auto& command = *trace_.add_subcommand("compare", "Report how much two workloads differ");
    command
        .add_option("A", scenario_.workload,
                    "The reference workload: a trace, a YAML file or the name of a shipped file")
        ->required();
    command
        .add_option("B", other_,
                    "The workload to compare with A; a synthetic workload runs on as many ranks as the trace")
        ->required();
    override_options_.add_to(command);
    add_seed(command, scenario_.seed);
    command.add_option("--platform", scenario_.platform,
                       "Platform on which run times are compared (default gpu-cluster, with enough nodes)");
    command.add_flag("--json", view_.as_json, "Print the result as JSON, in base units");
    command.callback([this] {
      scenario_.overrides = override_options_.overrides();
      compare_traces(scenario_, other_, view_.as_json);
    });
  }

  CLI::App& add_reader(const std::string& name, const std::string& description) {
    auto& command = *trace_.add_subcommand(name, description);
    command.add_option("WORKLOAD", words_, "A trace or its files, a YAML file or the name of a shipped file")
        ->required();
    override_options_.add_to(command);
    add_seed(command, scenario_.seed);
    command.add_option("--platform", scenario_.platform,
                       "Platform to use for a workload whose operations depend on the platform");
    return command;
  }

  Scenario scenario() const {
    auto result = scenario_;
    result.overrides = override_options_.overrides();
    set_workload_files(result, words_);
    return result;
  }

  CLI::App& trace_;
  std::vector<std::string> words_;
  int memory_load_ = 0;
  Scenario scenario_;
  OverrideOptions override_options_;
  TraceView view_;
  OutputFile output_;
  std::string format_;
  analysis::ScaleRequest scale_;
  RecordingSeries series_;
  std::string other_;
};

// Adds the options of every command that reads measurements.
void add_log_options(CLI::App& command, fit::JobSize& job, std::string& machine) {
  const auto count = CLI::Range(1, max_ranks).description("");
  command
      .add_option("--nodes", job.nodes, "Number of nodes of the benchmark job, if a log does not state it")
      ->check(count);
  command
      .add_option("--ranks", job.ranks, "Number of ranks of the benchmark job, if a log does not state it")
      ->check(count);
  command
      .add_option("--ranks-per-node", job.ranks_per_node,
                  "Number of ranks on each node, if a log does not state it")
      ->check(count);
  command
      .add_option("--stripe-count", job.stripe_count,
                  "Stripe count of a shared file, if a log does not state it; -1 means all targets, 0 the "
                  "file system's default")
      ->check(CLI::Range(-1, max_ranks).description(""));
  command
      .add_option_function<std::uint32_t>(
          "--stripe-size", [&](std::uint32_t size) { job.stripe_size = Bytes(size); },
          "Stripe size of a shared file, such as 4MiB, if a log does not state it")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command.add_option("--machine", machine, "Name of the machine that the rows belong to")->type_name("NAME");
}

void add_simulation_options(CLI::App& command, Scenario& scenario) {
  command
      .add_option_function<std::vector<std::string>>(
          "--set",
          [&](const auto& values) {
            std::ranges::transform(values, std::back_inserter(scenario.overrides), Override::parse);
          },
          "Override an input value, as in platform.network.link.bandwidth=400Gb/s")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  add_seed_and_solver(command, scenario);
  scenario.processes = usable_cores();
  command
      .add_option("-j,--jobs", scenario.processes,
                  "Number of simulations to run in parallel (default: one per core)")
      ->check(process_count_range());
}

class CalibrateCommands {
 public:
  explicit CalibrateCommands(CLI::App& app)
      : calibrate_(*app.add_subcommand("calibrate", "Measure a machine, and fit a platform to it")) {
    calibrate_.require_subcommand(1);
    auto& measuring = add("measure", "Run benchmarks, and write a measurement table");
    measuring.get_option("--output")->required(false);
    measuring.add_option("KIND", measure_.kind, "The benchmarks to run")
        ->required()
        ->check(CLI::IsMember({"cpu", "mpi", "posix", "hdf5", "cuda"}));
    auto* launcher = measuring.add_option("--launcher", measure_.launcher,
                                          "Command that starts the benchmark, as in \"srun -N2\" (default: "
                                          "mpirun for mpi, otherwise a single process)");
    measuring.add_option("--dir", measure_.folder, "A folder on the file system to measure (default .)")
        ->type_name("FOLDER");
    measuring
        .add_option("--scratch", measure_.scratch,
                    "With posix, also measure this folder on a node-local disk")
        ->type_name("FOLDER");
    measuring
        .add_option("--sample", measure_.sample,
                    "With hdf5, measure only the compression filter, on the data of this file")
        ->type_name("FILE");
    measuring
        .add_option_function<std::uint64_t>(
            "--size", [this](std::uint64_t bytes) { measure_.size = Bytes(static_cast<double>(bytes)); },
            "For posix and hdf5, the most data that each rank writes to a file (default 256MiB)")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
    measuring.add_option(
        "--program", measure_.program,
        "Benchmark executable to use instead of the shipped one, built with the site's MPI or nvcc");
    measuring.add_option("--time", measure_.seconds, "Approximate time budget in seconds (default 60)")
        ->check(CLI::Range(0.1, 1e5).description(""));
    measuring.add_option("--machine", request_.machine, "Machine name to write into every row")
        ->type_name("NAME");
    measuring.callback([this, launcher] {
      if (launcher->empty() && measure_.kind != "mpi") measure_.launcher = "";
      measure(request_, measure_);
    });

    auto& converting = add("convert",
                           "Convert logs of OSU, IMB, nccl-tests, IOR, mdtest, IO500, fio and other "
                           "benchmarks to a measurement table");
    converting.add_option("LOG", request_.files, "Benchmark logs or measurement tables")->required();
    add_log_options(converting, request_.job, request_.machine);
    converting.callback([this] { convert(request_); });

    auto& fitting = add("fit", "Fit a platform's parameters to measurements");
    fitting
        .add_option("PLATFORM", scenario_.platform,
                    "The platform to start from, with the hardware's nominal values")
        ->required();
    fitting.add_option("TABLE", request_.files, "Measurement tables or benchmark logs")->required();
    add_log_options(fitting, request_.job, request_.machine);
    add_simulation_options(fitting, scenario_);
    fitting.callback([this] { fit(request_, scenario_); });

    auto& computing = add("compute", "Fit the memory-bound share of a workload's compute time");
    computing
        .add_option("WORKLOAD", scenario_.workload,
                    "The workload to fit, which must describe its processor under recorded_on")
        ->required();
    auto* runs =
        computing
            .add_option(
                "--runs", compute_.runs,
                "A platform and a table of the workload's measured runs on it; repeat for each machine")
            ->type_name("PLATFORM TABLE")
            ->allow_extra_args(false);
    computing.add_option("--param", compute_.params, "Also fit this entry of the workload's params")
        ->type_name("NAME")
        ->allow_extra_args(false)
        ->needs(runs);
    computing
        .add_option(
            "--recording", compute_.recording,
            "A recording of the same run on another processor, to fit a separate share for each phase")
        ->type_name("WORKLOAD")
        ->excludes(runs);
    add_simulation_options(computing, scenario_);
    computing.callback([this] { fit_compute(request_.output, scenario_, compute_); });

    auto& training = add("framework", "Fit the costs of a training framework to measured steps");
    training
        .add_option("FRAMEWORK", framework_.framework,
                    "The framework to start from: a file or a shipped name")
        ->required();
    training
        .add_option("--runs", framework_.runs,
                    "A platform and a table of transformer steps measured on it; repeat for each machine")
        ->type_name("PLATFORM TABLE")
        ->allow_extra_args(false)
        ->required();
    training
        .add_option("--cost", framework_.costs, "Fit this cost, in place of all that the framework states")
        ->type_name("KEY")
        ->allow_extra_args(false);
    add_simulation_options(training, scenario_);
    training.callback([this] { fit_framework(request_.output, scenario_, framework_); });
  }

 private:
  CLI::App& add(const std::string& name, const std::string& description) {
    auto& command = *calibrate_.add_subcommand(name, description);
    add_output(command, request_.output, "The file to write");
    return command;
  }

  CLI::App& calibrate_;
  CalibrateRequest request_;
  MeasureOptions measure_;
  ComputeOptions compute_;
  FrameworkOptions framework_;
  Scenario scenario_;
};

class ValidateCommand {
 public:
  explicit ValidateCommand(CLI::App& app) {
    auto& command = *app.add_subcommand("validate", "Compare predictions with measurements");
    command.add_option("PLATFORM_AND_TABLES", request_.inputs,
                       "A platform followed by measurement tables or logs, or a YAML file of cases (default: "
                       "the shipped cases)");
    add_log_options(command, request_.options.job, request_.machine);
    add_simulation_options(command, request_.options.scenario);
    const CLI::Validator fraction(
        [](std::string& text) {
          const bool is_percent = text.ends_with('%');
          const auto value = parse_number(text.substr(0, text.size() - (is_percent ? 1 : 0)));
          if (!value || *value < 0 || (!is_percent && *value >= 2))
            return std::string("a limit is a fraction: write 0.1 or 10%");
          if (is_percent) text = std::to_string(*value / 100);
          return std::string();
        },
        "");
    command
        .add_option(
            "--limit", request_.options.row_limit,
            "Exit with 1 if a row without its own limit has a larger relative error, as in 0.1 or 10%")
        ->transform(fraction);
    command
        .add_option("--median-limit", request_.median_limit,
                    "Exit with 1 if the median relative error is larger, as in 0.1 or 10%")
        ->transform(fraction);
    command
        .add_option("--p90-limit", request_.p90_limit,
                    "Exit with 1 if the 90th percentile of the relative errors is larger, as in 0.1 or 10%")
        ->transform(fraction);
    command
        .add_option("--baseline", request_.baseline,
                    "Output of an earlier validate --json, to report which rows have changed")
        ->check(CLI::ExistingFile)
        ->type_name("FILE");
    command.add_option("--junit", request_.junit, "Write the result as JUnit XML")->type_name("FILE");
    command
        .add_option("--report", request_.report,
                    "Write an HTML report that plots predicted against measured times")
        ->type_name("FILE");
    add_force(command, request_.may_replace);
    command.add_flag("--json", request_.as_json, "Print the result as JSON, in base units");
    command.callback([this] { validate(request_); });
  }

 private:
  ValidateRequest request_;
};

class CheckCommand {
 public:
  explicit CheckCommand(CLI::App& app) {
    auto& command = *app.add_subcommand(
        "check", "Check a platform, a workload or a study, and print it with all values resolved");
    command
        .add_option("FILE", name_, "A YAML file, the name of a shipped file, a SimGrid XML file or a trace")
        ->required();
    override_options_.add_to(command);
    command.callback([this] { check(name_, override_options_.overrides()); });
  }

 private:
  std::string name_;
  OverrideOptions override_options_;
};

class ModelsCommand {
 public:
  explicit ModelsCommand(CLI::App& app) {
    auto& command =
        *app.add_subcommand("models", "List the models, or one model's parameters, units and defaults");
    command.add_option("NAME", name_, "The model to describe, such as fat-tree");
    command.callback([this] { models(name_); });
  }

 private:
  std::string name_;
};

class GenerateCommand {
 public:
  explicit GenerateCommand(CLI::App& app) {
    auto& command = *app.add_subcommand(
        "generate", "Print the man page, the bash completion script, or a JSON Schema for editors");
    command.add_option("KIND", kind_, "The file to print")
        ->required()
        ->check(CLI::IsMember({"man", "bash", "platform-schema", "workload-schema", "study-schema"}));
    command.callback([this, &app] {
      describe(app, app.get_name());
      generate(kind_, commands_);
    });
  }

 private:
  static Argument describe(const CLI::Option& option) {
    Argument argument{.help = option.get_description(),
                      .is_required = option.get_required(),
                      .takes_several = option.get_allow_extra_args()};
    for (const auto& name : option.get_snames()) argument.names.push_back("-" + name);
    for (const auto& name : option.get_lnames()) argument.names.push_back("--" + name);
    if (argument.names.empty()) argument.names.push_back(option.get_name());
    // CLI11 appends a check's description to the type name, as in "TEXT:{man,bash}".
    const auto type = option.get_type_name();
    if (option.get_expected_min() > 0) argument.value = type.substr(type.rfind(':') + 1);
    return argument;
  }

  void describe(const CLI::App& command, const std::string& name) {
    commands_.push_back({name, command.get_description()});
    for (const CLI::Option* option : command.get_options())
      commands_.back().arguments.push_back(describe(*option));
    for (const CLI::App* member : command.get_subcommands({}))
      describe(*member, name + " " + member->get_name());
  }

  std::string kind_;
  std::vector<Usage> commands_;
};

void require_known_command(CLI::App& app, const std::string& word) {
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (!word.starts_with('-') && std::ranges::count(commands, word) == 0) {
    throw InputError({}, "there is no command " + word, suggest(word, commands));
  }
}

}  // namespace

int dispatch(int argc, const char* const* argv) {
  CLI::App app("Predicts how long a program would take on an HPC machine, and why.", "forerun");
  app.set_version_flag("--version", "forerun " FORERUN_VERSION);
  app.require_subcommand(0, 1);
  RunCommand run_command(app);
  SweepCommand sweep_command(app);
  TraceCommands trace_commands(app);
  CalibrateCommands calibrate_commands(app);
  ValidateCommand validate_command(app);
  CheckCommand check_command(app);
  ModelsCommand models_command(app);
  GenerateCommand generate_command(app);
  if (argc > 1) require_known_command(app, argv[1]);
  for (CLI::App* group : {app.get_subcommand("trace"), app.get_subcommand("calibrate")}) {
    if (argc > 2 && argv[1] == group->get_name()) require_known_command(*group, argv[2]);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : InputError::exit_status;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return InputError::exit_status;
  }
  if (!std::cout.flush()) throw InputError({}, "cannot write the result to standard output");
  return 0;
}

}  // namespace forerun::cli
