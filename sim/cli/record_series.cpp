#include "cli/record_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <iostream>
#include <set>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "report/table.hpp"

namespace forerun::cli {
namespace {

constexpr std::string_view placeholder = "{ranks}";

std::string with_ranks(const std::string& text, int ranks) {
  return boost::replace_all_copy(text, placeholder, std::to_string(ranks));
}

void check_series(const RecordingSeries& series, const OutputFile& folder) {
  const auto has_placeholder = [](const std::string& word) {
    return word.find(placeholder) != std::string::npos;
  };
  if (std::ranges::none_of(series.command, has_placeholder))
    throw InputError({}, "the command has no {ranks}, so every recording would be the same",
                     "write it as in: mpirun -n {ranks} ./solver");
  const std::set distinct(series.ranks.begin(), series.ranks.end());
  if (distinct.size() < 3 || distinct.size() < series.ranks.size())
    throw InputError({}, "--ranks needs at least three numbers, all different",
                     "write it as in: --ranks 8,16,32,64");
  for (const int ranks : series.ranks) {
    if (const auto trace = folder.path / std::to_string(ranks);
        !folder.may_replace && std::filesystem::exists(trace))
      throw InputError({}, trace.string() + " already exists",
                       "add --force to record it again, or learn from it with trace scale");
  }
}

void keep_output(const ChildResult& end, const std::string& what, const std::filesystem::path& log) {
  write_file(log, end.text);
  if (end.cause != ChildResult::Cause::returned)
    throw InputError({}, what + " failed, and no model is learned", "its output is in " + log.string());
}

}  // namespace

void show_stage(const std::string& stage) {
  std::cerr << report::printable(stage) << "...\n";
}

void record_series(const RecordingSeries& series, const OutputFile& folder) {
  check_series(series, folder);
  const OutputClaim claim({folder.path / "logs" / "claim", true});
  for (int done = 0; const int ranks : series.ranks) {
    const auto name = std::to_string(ranks);
    const auto size = format_count(ranks, "rank");
    show_stage(fmt::format("Recording on {} ({} of {})", size, ++done, series.ranks.size()));
    if (!series.preparation.empty())
      keep_output(output_of({"sh", "-c", with_ranks(series.preparation, ranks)}),
                  "the preparation for " + size, folder.path / "logs" / (name + "-prepare.txt"));
    auto command = series.command;
    for (auto& word : command) word = with_ranks(word, ranks);
    ChildResult end;
    ProcessPool child(1);
    child.start(
        [&]() -> std::string {
          record(command, {folder.path / name, folder.may_replace}, 0);
        },
        [&](const ChildResult& result) { end = result; });
    child.finish();
    keep_output(end, "the run on " + size, folder.path / "logs" / (name + ".txt"));
  }
}

}  // namespace forerun::cli
