#include "traces/simgrid/reader.hpp"

#include <set>

#include "core/error.hpp"
#include "core/io/line_reader.hpp"
#include "core/text.hpp"
#include "traces/simgrid/actions.hpp"

namespace forerun::traces {
namespace {

namespace fs = std::filesystem;

std::string_view first_line(std::string_view head) {
  while ((head = trimmed(head)).starts_with('#')) head.remove_prefix(std::min(head.find('\n'), head.size()));
  return trimmed(head.substr(0, head.find('\n')));
}

bool is_action(std::string_view line) {
  std::vector<std::string_view> words;
  split_words(line, words);
  return words.size() >= 2 && parse_number(words[0]) && line.find(':') == std::string_view::npos;
}

// smpirun writes an index's paths relative to where it ran, which need not be where the index is.
std::optional<fs::path> find_listed_file(const fs::path& index, std::string_view entry) {
  const fs::path listed_path(entry);
  std::error_code error_code;
  if (auto beside_index = index.parent_path() / listed_path; fs::exists(beside_index, error_code))
    return beside_index;
  const auto in_moved_folder =
      index.parent_path() / listed_path.parent_path().filename() / listed_path.filename();
  for (const auto& candidate : {in_moved_folder, listed_path}) {
    if (fs::exists(candidate, error_code)) return candidate;
  }
  return std::nullopt;
}

struct ActionFile {
  fs::path path;
  Location named_at;
};

std::vector<ActionFile> list_action_files(const std::vector<fs::path>& files) {
  std::vector<ActionFile> action_files;
  std::set<std::string> seen;  // an index may list one file for every rank
  for (const auto& file : files) {
    WordReader index(file);
    if (!index.next_line() || is_action(index.line())) {
      action_files.push_back({file});
      continue;
    }
    do {
      const std::string_view entry(index.words().front().begin(), index.words().back().end());
      if (!seen.emplace(entry).second) continue;
      auto path = find_listed_file(file, entry);
      if (!path)
        throw InputError(index.location(),
                         "cannot read " + (file.parent_path() / entry).string() + ": there is no such file",
                         "a file whose lines are single words is read as the index of a SimGrid trace");
      action_files.push_back({std::move(*path), index.location()});
    } while (index.next_line());
  }
  return action_files;
}

template <class Visit>
void for_each_line(const std::vector<ActionFile>& files, const Visit& visit) {
  for (const auto& [path, named_at] : files) {
    WordReader reader(path, named_at);
    if (!reader.next_line()) throw InputError(Location::whole_file(path), "the trace file is empty");
    do {
      visit(reader);
    } while (reader.next_line());
  }
}

}  // namespace

bool is_simgrid_trace(const fs::path& path, std::string_view head) {
  const auto line = first_line(head);
  if (line.empty() || head.find('\0') != std::string_view::npos) return false;
  // A path is one word that neither YAML nor a table would start with, or else the name of a file.
  std::error_code error_code;
  const bool is_word = line.find_first_of(" \t:{[%`,;|<\"") == std::string_view::npos &&
                       !line.starts_with('-') && !line.starts_with('&');
  return is_action(line) || is_word ||
         fs::is_regular_file(find_listed_file(path, line).value_or(""), error_code);
}

std::unique_ptr<Program> read_simgrid_trace(const std::vector<fs::path>& files) {
  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  const auto action_files = list_action_files(files);
  SimgridActions actions(*recording, [&, ranks = 0]() mutable {
    if (ranks > 0) return ranks;
    for_each_line(action_files,
                  [&](const WordReader& line) { ranks = std::max(ranks, rank_of_line(line) + 1); });
    return ranks;
  });
  for_each_line(action_files, [&](const WordReader& line) { actions.convert(line); });
  std::vector<fs::path> read_from;
  read_from.reserve(action_files.size());
  for (const auto& file : action_files) read_from.push_back(file.path);
  recording->finish({.job = {.ranks = actions.finish(Location::whole_file(files.front()))},
                     .read_from = std::move(read_from),
                     .details = {"Compute is in flops, and runs at the speed of the platform's cores."}});
  return recording;
}

}  // namespace forerun::traces
