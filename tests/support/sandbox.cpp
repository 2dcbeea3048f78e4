#include "support/sandbox.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"

namespace forerun::test {
namespace {

namespace fs = std::filesystem;

nlohmann::json field(const Output& output, const std::string& pointer) {
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return nlohmann::json::parse(output.out).at(nlohmann::json::json_pointer(pointer));
}

std::string replaced(const std::string& text, char letter, std::string_view by) {
  std::string result;
  for (const char c : text) result += c == letter ? by : std::string_view(&c, 1);
  return result;
}

}  // namespace

double Output::number(const std::string& pointer) const {
  return field(*this, pointer).get<double>();
}

std::string Output::text(const std::string& pointer) const {
  const auto value = field(*this, pointer);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "forerun-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Sandbox::~Sandbox() {
  if (std::getenv("FORERUN_KEEP_SANDBOXES") != nullptr) return;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Sandbox::write(const fs::path& name, std::string_view text) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
}

Output Sandbox::in_child(const std::function<int()>& body) const {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    fs::current_path(path_);
    dup2(creat(".out", S_IRUSR | S_IWUSR), STDOUT_FILENO);
    dup2(creat(".err", S_IRUSR | S_IWUSR), STDERR_FILENO);
    const int status = [&]() noexcept { return body(); }();
    std::cout.flush();
    _exit(status);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(path_ / ".out"),
          read_file(path_ / ".err")};
}

Output Sandbox::forerun(std::string_view arguments) const {
  std::vector<std::string_view> words;
  split_words(arguments, words);
  const std::vector<std::string> owned(words.begin(), words.end());
  std::vector<const char*> argv{"forerun"};
  for (const auto& word : owned) argv.push_back(word.c_str());
  return in_child([&] { return cli::run_command_line(static_cast<int>(argv.size()), argv.data()); });
}

Output Sandbox::shell(const std::string& command) const {
  const auto programs = fs::read_symlink("/proc/self/exe").parent_path();
  return in_child([&] {
    setenv("PATH", fmt::format("{}:{}", programs.string(), std::getenv("PATH")).c_str(), 1);
    return execlp("bash", "bash", "-c", command.c_str(), nullptr);
  });
}

fs::path source_folder() {
  return fs::canonical(shipped_folder("platforms")).parent_path();
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Output predict(std::string_view platform, std::string_view workload, std::string_view options) {
  const Sandbox sandbox;
  sandbox.write("p.yaml", platform);
  sandbox.write("w.yaml", workload);
  return sandbox.forerun(fmt::format("run p.yaml w.yaml --json {}", options));
}

double microseconds(std::string_view platform, std::string_view workload, std::string_view options) {
  const double fast = predict(platform, workload, options).time();
  const double exact = predict(platform, workload, fmt::format("{} --exact", options)).time();
  CHECK(fast == about(exact, 0.002));
  return exact * 1e6;
}

std::string steps(int ranks, std::string_view list, std::string_view more) {
  return fmt::format("ranks: {}\nsteps: [{}]\n{}\n", ranks, list, more);
}

std::string plain_platform(int nodes, std::string_view network, std::string_view more) {
  return fmt::format(
      "nodes: {}\n"
      "node: {{ cpu: {{ cores: 1, speed: 1 GFLOP/s }} }}\n"
      "network: {{ link: {{ bandwidth: 1 GB/s, latency: 1 us }}, {} }}\n"
      "mpi: {{ library: smpi, header: 0 B, eager_limit: 0 B, shared_memory_eager_limit: 0 B }}\n{}\n",
      nodes, network, more);
}

doctest::Approx about(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(1e-12);
}

void check_refused(const Output& output, const std::vector<std::string>& parts) {
  CHECK_MESSAGE(output.status == 2, output.err);
  CHECK(output.out.empty());
  for (const auto& part : parts) CHECK(output.err == has(part));
}

std::vector<std::string> as_people_save(const std::string& clean) {
  return {"\xEF\xBB\xBF" + clean,
          replaced(clean, '\n', "\r\n"),
          replaced(clean, ' ', "\t"),
          "  " + replaced(replaced(clean, ' ', "   "), '\n', "  \n "),
          "\n\n" + replaced(clean, '\n', "\n\n"),
          std::string(trimmed(clean))};
}

}  // namespace forerun::test
