// Generates the man page.
#include <fmt/format.h>

#include "cli/usage.hpp"
#include "core/version.hpp"

namespace forerun::cli {
namespace {

// The result starts with a zero-width character, because roff reads a line that starts with a dot or a quote
// as a request.
std::string escape_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped;
}

std::string format_argument(const Argument& argument, const std::string& name) {
  const auto text = argument.is_option() && !argument.value.empty() ? name + " " + argument.value : name;
  return text + (argument.takes_several ? "..." : "");
}

std::string format_synopsis(const Usage& usage) {
  std::string options;
  std::string operands;
  for (const auto& argument : usage.arguments) {
    const auto text = format_argument(argument, argument.names.front());
    if (argument.is_required) (argument.is_option() ? options : operands) += " " + text;
    if (!argument.is_required && !argument.is_option()) operands += " [" + text + "]";
  }
  return usage.command + options + operands;
}

std::string format_section(const Usage& usage) {
  auto text = fmt::format(".SS \"{}\"\n{}\n", escape_roff(format_synopsis(usage)), escape_roff(usage.help));
  for (const auto& argument : usage.arguments) {
    auto head = format_argument(argument, fmt::to_string(fmt::join(argument.names, ", ")));
    if (!argument.is_option() && argument.value.starts_with('{')) head += " " + argument.value;
    if (argument.names.back() != "--help")
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", escape_roff(head), escape_roff(argument.help));
  }
  return text;
}

}  // namespace

std::string to_man_page(const std::vector<Usage>& commands) {
  std::string sections;
  for (const auto& usage : commands) sections += format_section(usage);
  return fmt::format(R"(.TH FORERUN 1 "" "forerun {}"
.SH NAME
forerun \- predict how long a program would take on an HPC machine, and why
.SH SYNOPSIS
.B forerun
COMMAND [OPTION]... [FILE]...
.SH DESCRIPTION
forerun simulates GPU nodes, the interconnect and the parallel file system as one machine.
Results go to standard output; progress, warnings and errors go to standard error.
Every command takes \fB\-\-help\fR, and \fBforerun models\fR lists the shipped platforms, workloads and studies.
.SH COMMANDS
{}.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
The simulated program fails, or validate exceeds an error limit.
.TP
.B 2
Invalid input.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Switches colour off.
.TP
.B TMPDIR
Folder for the temporary files that hold a trace while it is read and replayed.
.SH EXAMPLES
.nf
forerun run gpu\-cluster stencil \-\-set platform.storage.servers=16
forerun trace record \-o run.trace \-\- mpirun \-n 8 ./solver
forerun sweep stripes \-o results
.fi
.SH SEE ALSO
The manual, in \fIshare/doc/forerun\fR of the prefix that forerun is installed in.
)",
                     build_version(), sections);
}

}  // namespace forerun::cli
