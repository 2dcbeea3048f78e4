#include <set>
#include <sstream>

#include "core/text.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

struct Block {
  std::string language;
  std::vector<std::string> lines;
};

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  bool is_inside = false;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({line.substr(3)});
    } else if (is_inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

// A YAML or CSV block starts with its file's name, as a comment.
void save(const Sandbox& sandbox, const Block& block) {
  REQUIRE(block.lines.front().starts_with("# "));
  std::string text;
  for (const auto& line : block.lines) text += line + "\n";
  sandbox.write(block.lines.front().substr(2), text);
}

// Runs each line that starts with "$ ". The lines after a command must appear in its output, and "..." stands
// for omitted lines.
int run_session(const Sandbox& sandbox, const Block& block) {
  int commands = 0;
  std::string printed;
  for (std::size_t at = 0; at < block.lines.size(); ++at) {
    const auto& line = block.lines[at];
    CAPTURE(line);
    if (!line.starts_with("$ ")) {
      if (trimmed(line) != "...") CHECK(printed == has(line + "\n"));
      continue;
    }
    ++commands;
    const auto output = sandbox.shell(line.substr(2));
    const bool shows_error = at + 1 < block.lines.size() && block.lines[at + 1] == has("error: ");
    CHECK_MESSAGE((output.status != 0) == shows_error, output.err);
    printed = output.err + output.out;
  }
  return commands;
}

TEST_CASE("every example in the docs runs, and prints what they show") {
  std::vector<std::filesystem::path> pages{source_folder() / "README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int commands = 0;
  for (const auto& page : pages) {
    CAPTURE(page.string());
    const Sandbox sandbox;
    for (const auto* folder : {"workloads", "results"})
      std::filesystem::create_directory_symlink(source_folder() / folder, sandbox.path() / folder);
    std::set<std::string> unused;
    for (const auto& block : blocks_of(read_file(page))) {
      if (block.language == "console") {
        commands += run_session(sandbox, block);
        for (const auto& line : block.lines) {
          std::erase_if(unused, [&](const auto& name) { return line == has(name); });
        }
      }
      if (block.language != "yaml" && block.language != "csv") continue;
      save(sandbox, block);
      unused.insert(block.lines.front().substr(2));
    }
    for (const auto& name : unused) FAIL_CHECK("no command runs ", name);
  }
  CHECK(commands >= 10);
}

}  // namespace
}  // namespace forerun::test
