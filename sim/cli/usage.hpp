// The definitions of the command line as plain data, and the files that are generated from them.
#pragma once

#include <string>
#include <vector>

namespace forerun::cli {

struct Argument {
  std::vector<std::string> names;  // such as "-o" and "--output", or "PLATFORM"
  std::string value;               // such as "FILE" or "{native,simgrid}"; empty for a flag
  std::string help;
  bool is_required = false;
  bool takes_several = false;

  bool is_option() const { return names.front().starts_with('-'); }
};

struct Usage {
  std::string command;  // such as "forerun trace show"
  std::string help;
  std::vector<Argument> arguments;
};

// `commands` lists every command. The program itself comes first, and a group comes before its subcommands.
void generate(const std::string& kind, const std::vector<Usage>& commands);
std::string to_man_page(const std::vector<Usage>& commands);
std::string to_bash_completion(const std::vector<Usage>& commands);

}  // namespace forerun::cli
