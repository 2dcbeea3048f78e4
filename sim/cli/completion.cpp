// Generates the completion script for bash.
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/usage.hpp"
#include "core/io/files.hpp"

namespace forerun::cli {
namespace {

std::string join_with_spaces(const std::vector<std::string>& words) {
  return fmt::to_string(fmt::join(words, " "));
}

// Returns the words, other than file names, that can complete an argument's value.
std::string completion_words(const Argument& argument) {
  if (auto choices = argument.value; choices.starts_with('{')) {
    std::ranges::replace(choices, ',', ' ');
    return choices.substr(1, choices.size() - 2);
  }
  const auto& name = argument.names.back();
  if (name.starts_with("PLATFORM") || name == "--platform")
    return join_with_spaces(shipped_names("platforms"));
  if (name == "WORKLOAD") return join_with_spaces(shipped_names("workloads"));
  return name == "STUDY" ? join_with_spaces(shipped_names(study::shipped_studies)) : "";
}

// Returns the branch of the script's `case` statement that sets the variables for one command.
std::string case_branch(const Usage& usage, const std::vector<Usage>& commands) {
  std::vector<std::string> members;
  for (const auto& other : commands) {
    const auto blank = other.command.rfind(' ');
    if (blank != std::string::npos && other.command.substr(0, blank) == usage.command)
      members.push_back(other.command.substr(blank + 1));
  }
  std::string options;
  std::string values;
  std::string operands;
  for (const auto& argument : usage.arguments) {
    if (!argument.is_option()) {
      operands += fmt::format(" '{}'", completion_words(argument));
      continue;
    }
    for (const auto& name : argument.names) {
      options += " " + name;
      if (!argument.value.empty()) values += fmt::format(" [{}]='{}'", name, completion_words(argument));
    }
  }
  return fmt::format(
      "    '{}')\n      members='{}' options='{}'\n      values=({} )\n      operands=({} ) ;;\n",
      usage.command, join_with_spaces(members), options, values, operands);
}

}  // namespace

std::string to_bash_completion(const std::vector<Usage>& commands) {
  std::string cases;
  for (const auto& usage : commands) cases += case_branch(usage, commands);
  return "# Completion for bash, written by `forerun generate bash`.\n_forerun_usage() {\n  case $1 in\n" +
         cases + R"(  esac
}

_forerun() {
  local command=forerun members options operands word option='' position=0 offers
  local -A values
  _forerun_usage "$command"
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then
      mapfile -t COMPREPLY < <(compgen -c -f -- "$2")
      return
    elif [[ $word == = ]]; then # bash splits words there, and a value follows
      option=${option:-value}
    elif [[ -n $option ]]; then
      option=''
    elif [[ $word == -* ]]; then
      option=${values[$word]+$word}
    elif [[ " $members " == *" $word "* ]]; then
      command+=" $word"
      _forerun_usage "$command"
    else
      position=$((position + 1))
    fi
  done
  if [[ -n $option ]]; then
    offers=(-f -W "${values[$option]-}")
  elif [[ $2 == -* ]]; then
    offers=(-W "$options")
  elif [[ -n $members ]]; then
    offers=(-W "$members")
  else
    offers=(-f -W "${operands[position]-}")
  fi
  mapfile -t COMPREPLY < <(compgen "${offers[@]}" -- "$2")
}
complete -o filenames -F _forerun forerun
)";
}

}  // namespace forerun::cli
