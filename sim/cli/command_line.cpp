// The only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::cli {
namespace {

// The options that change an input. Each is short for a --set.
class Settings {
 public:
  void add_to(CLI::App& command) {
    command
        .add_option("--set", assignments_, "Change a value, as in platform.network.link.bandwidth=400Gb/s")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
    for (auto& shortcut : shortcuts_) {
      command.add_option(shortcut.option, shortcut.value, shortcut.help)->type_name(shortcut.type);
    }
  }

  std::vector<Override> overrides() const {
    std::vector<Override> all;
    for (const auto& shortcut : shortcuts_) {  // these stand in place of the file's own ranks_per_node
      if (shortcut.value && (shortcut.option == "--ranks-per-gpu" || shortcut.option == "--hostfile")) {
        all.push_back({"workload.ranks_per_node", {}});
      }
    }
    for (const auto& assignment : assignments_) all.push_back(Override::parse(assignment));
    for (const auto& shortcut : shortcuts_) {
      if (shortcut.value) {
        all.push_back(Override::from_option(shortcut.path, shortcut.option, *shortcut.value));
      }
    }
    return all;
  }

 private:
  struct Shortcut {
    std::string option;
    std::string path;
    std::string type;
    std::string help;
    std::optional<std::string> value;
  };

  std::vector<std::string> assignments_;
  std::vector<Shortcut> shortcuts_{
      {"--ranks", "workload.ranks", "N", "Run a synthetic workload on N ranks"},
      {"--ranks-per-node", "workload.ranks_per_node", "N", "Put N ranks on each node"},
      {"--ranks-per-gpu", "workload.ranks_per_gpu", "N", "Put N ranks on each GPU"},
      {"--threads-per-rank", "workload.threads_per_rank", "N", "Give each rank N cores"},
      {"--placement", "workload.placement", "ORDER", "block, cyclic or random"},
      {"--hostfile", "workload.hostfile", "FILE", "Place ranks on the hosts that FILE lists"},
  };
};

// Several files of one trace, such as one for each rank, stand for a workload that lists them.
void name_workload(Scenario& scenario, const std::vector<std::string>& files) {
  scenario.workload = files.front();
  if (files.size() == 1) return;
  Node list{.kind = Node::Kind::list};
  for (const auto& file : files) list.children.push_back(Node::scalar(file));
  scenario.overrides.push_back({"workload.trace", list});
}

int dispatch(int argc, const char* const* argv) {
  CLI::App app("Predicts how long a program would take on an HPC machine, and why.", "forerun");
  app.set_version_flag("--version", "forerun " FORERUN_VERSION);
  app.require_subcommand(0, 1);
  Settings settings;

  Scenario scenario;
  std::vector<std::string> workload;
  bool as_json = false;
  int jobs = 1;
  auto* run_command = app.add_subcommand("run", "Predict one run");
  run_command->add_option("PLATFORM", scenario.platform, "YAML, a shipped name or SimGrid XML")->required();
  run_command->add_option("WORKLOAD", workload, "YAML, a shipped name or a trace")->required();
  settings.add_to(*run_command);
  run_command->add_option("--seed", scenario.seed, "For jitter and random placement (default 1)")
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""));
  run_command->add_flag("--exact", scenario.exact,
                        "Solve every event with SimGrid's solver: slow, and the reference");
  run_command->add_option("-j,--jobs", jobs, "The most processes to use; one run needs one")
      ->check(CLI::Range(1, 1 << 16).description(""));
  run_command->add_flag("--json", as_json, "Print the result as JSON, in base units");
  run_command->callback([&] {
    scenario.overrides = settings.overrides();
    name_workload(scenario, workload);
    run(scenario, as_json);
  });

  std::string name;
  auto* check_command =
      app.add_subcommand("check", "Validate a platform or a workload, and print it resolved");
  check_command->add_option("FILE", name, "YAML, a shipped name, SimGrid XML or a trace")->required();
  settings.add_to(*check_command);
  check_command->callback([&] { check(name, settings.overrides()); });

  auto* models_command =
      app.add_subcommand("models", "List the models, or one model's parameters, units and defaults");
  models_command->add_option("NAME", name, "A model, such as fat-tree");
  models_command->callback([&] { models(name); });

  if (const std::vector<std::string> commands{"run", "check", "models"};
      argc > 1 && argv[1][0] != '-' && std::ranges::count(commands, argv[1]) == 0) {
    throw InputError({}, std::string("there is no command ") + argv[1], suggest(argv[1], commands));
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

}  // namespace

void warn(const std::string& warning) {
  std::cerr << "warning: " << warning << '\n';
}

int run_command_line(int argc, const char* const* argv) {
  try {
    return dispatch(argc, argv);
  } catch (const ProgramFailure& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return ProgramFailure::exit_status;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "forerun: error: this simulation needs more memory than it can get\n";
  } catch (const std::exception& error) {
    std::cerr << "forerun: error: " << error.what() << '\n';
  }
  return InputError::exit_status;
}

}  // namespace forerun::cli
