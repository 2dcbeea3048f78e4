#include "traces/goal/goal.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <future>
#include <limits>

#include "core/error.hpp"
#include "core/io/line_reader.hpp"
#include "core/text.hpp"
#include "traces/goal/task_graph.hpp"

namespace forerun::traces {
namespace {

bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

bool ends_token(char letter) {
  static constexpr auto table = [] {
    std::array<bool, 256> ends{};
    for (const unsigned char end : std::string_view(" \t\r\n:{}/#")) ends[end] = true;
    return ends;
  }();
  return table[static_cast<unsigned char>(letter)];
}

// Takes one token off the front of `rest`, and returns an empty token at its end. `is_in_comment` carries
// over between lines.
inline std::string_view take_token(std::string_view& rest, bool& is_in_comment) {
  while (!rest.empty()) {
    if (is_space(rest.front())) {
      rest.remove_prefix(1);
    } else if (is_in_comment || rest.starts_with("/*")) {
      const auto end = rest.find("*/", is_in_comment ? 0 : 2);
      is_in_comment = end == std::string_view::npos;
      rest.remove_prefix(is_in_comment ? rest.size() : end + 2);
    } else if (rest.starts_with("//") || rest.starts_with('#')) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else {
      std::size_t length = 0;
      while (length < rest.size() && !ends_token(rest[length])) ++length;
      const std::string_view token(rest.data(), std::max<std::size_t>(length, 1));
      rest.remove_prefix(token.size());
      return token;
    }
  }
  return {};
}

class Tokens {
 public:
  explicit Tokens(const std::filesystem::path& path) : reader_(path) { advance(); }

  // The token is empty at the end, and valid until the next one is read.
  std::string_view current() const { return current_; }
  const Location& where() const { return where_; }

  void advance() {
    while ((current_ = take_token(rest_, is_in_comment_)).empty() && reader_.next_line())
      rest_ = reader_.line();
    if (!current_.empty()) where_ = reader_.location_of(current_);
  }

  // `word` is in lower case.
  bool accept(std::string_view word) {
    const auto is_same = [](char letter, char lower) {
      return letter == lower || (lower >= 'a' && lower <= 'z' && letter == lower - 'a' + 'A');
    };
    const bool is_there = std::ranges::equal(current_, word, is_same);
    if (is_there) advance();
    return is_there;
  }

  void expect(std::string_view word) {
    if (!accept(word)) fail(word);
  }

  double number(std::string_view what, double minimum, double maximum) {
    const auto value = parse_number(current_);
    if (!value || *value < minimum || *value > maximum || *value != std::floor(*value)) fail(what);
    advance();
    return *value;
  }

  // Reads a size such as "8b" or "8 b".
  Bytes size() {
    const bool has_unit = current_.size() > 1 && (current_.back() == 'b' || current_.back() == 'B');
    if (has_unit) current_.remove_suffix(1);
    const Bytes bytes(number("a size such as 8b", 0, 1e18));
    if (!has_unit) accept("b");
    return bytes;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (current_.empty())
      throw InputError(where_,
                       fmt::format("the schedule is cut short: it ends where {} should be", expected));
    throw InputError(where_, fmt::format("expected {}", expected), {}, reader_.line());
  }

 private:
  LineReader reader_;
  std::string_view rest_;
  bool is_in_comment_ = false;
  std::string_view current_;
  Location where_;
};

// A label of any length, stored in a fixed size so that it can be sorted on disk.
struct TaskLabel {
  TaskLabel() = default;
  explicit TaskLabel(std::string_view label) : hash(XXH3_64bits(label.data(), label.size())) {
    label.copy(start.data(), start.size() - 1);
    for (const char letter : label)
      number = letter >= '0' && letter <= '9' ? 10 * number + (letter - '0') : 0;
  }

  auto operator<=>(const TaskLabel&) const = default;  // NOLINT(modernize-use-nullptr)

  std::size_t number = 0;  // the number that ends the label; labels count up, so they arrive nearly sorted
  std::size_t hash = 0;
  std::array<char, 32> start{};
};

// Remembers the tasks of a rank's recent labels.
class RecentLabels {
 public:
  void begin_rank() { ++ranks_; }
  void add(const TaskLabel& label, TaskNumber task) {
    entries_[label.number % entries_.size()] = {label.hash + ranks_, task};
  }

  std::optional<TaskNumber> find(const TaskLabel& label) const {
    const auto& [key, task] = entries_[label.number % entries_.size()];
    return key == label.hash + ranks_ ? std::optional(task) : std::nullopt;
  }

 private:
  std::vector<std::pair<std::size_t, TaskNumber>> entries_ = decltype(entries_)(1U << 14U);
  std::size_t ranks_ = 0;
};

// Reads the statements between one rank's braces. Labels may be used anywhere. Those that are not recent are
// looked up by sorting, so that memory use does not grow with the schedule's length.
class ScheduleReader {
 public:
  ScheduleReader(Tokens& tokens, const Communicator& world, RecentLabels& recent, TaskGraph& graph)
      : tokens_(tokens), world_(world), recent_(recent), graph_(graph) {
    recent.begin_rank();
  }

  void read() {
    for (tokens_.expect("{"); !tokens_.accept("}");) read_statement();
    ExternalSorter<Dependency, ByField<&Dependency::on>> of_known_tasks;
    resolve_labels(dependencies_, &Dependency::name, [&](Dependency dependency, TaskNumber task) {
      dependency.task = task;
      of_known_tasks.add(dependency);
    });
    resolve_labels(of_known_tasks, &Dependency::on, [&](const Dependency& dependency, TaskNumber on) {
      graph_.require(dependency.task, {on, dependency.waits_for_end});
    });
  }

 private:
  struct Definition {
    TaskLabel name;
    TaskNumber task;
    Location where;
  };

  struct Dependency {
    TaskLabel name;
    TaskLabel on;
    bool waits_for_end;
    Location where;
    TaskNumber task = 0;
  };

  static constexpr double max_int = std::numeric_limits<int>::max();

  void read_statement() {
    if (read_task()) return;
    const auto where = tokens_.where();
    if (tokens_.current().empty() || std::isalpha(static_cast<unsigned char>(tokens_.current().front())) == 0)
      tokens_.fail("a label or }");
    const TaskLabel label = take_label();
    if (tokens_.accept(":")) {
      recent_.add(label, graph_.size());
      definitions_.add({label, graph_.size(), where});
      if (!read_task()) tokens_.fail("send, recv or calc");
      return;
    }
    const bool waits_for_end = tokens_.accept("requires");
    if (!waits_for_end && !tokens_.accept("irequires")) tokens_.fail("a colon, requires or irequires");
    if (tokens_.current().empty()) tokens_.fail("a label");
    const TaskLabel other = take_label();
    const auto task = recent_.find(label);
    const auto on = recent_.find(other);
    if (task && on) return graph_.require(*task, {*on, waits_for_end});
    dependencies_.add({label, other, waits_for_end, where});
  }

  TaskLabel take_label() {
    const TaskLabel label(tokens_.current());
    tokens_.advance();
    return label;
  }

  bool read_task() {
    const auto where = tokens_.where();
    const bool sends = tokens_.accept("send");
    const bool is_message = sends || tokens_.accept("recv");
    if (!is_message && !tokens_.accept("calc")) return false;
    Task task{.operation = {.where = where}};
    if (is_message) {
      const Bytes bytes = tokens_.size();
      tokens_.expect(sends ? "to" : "from");
      const auto peer =
          static_cast<Rank>(tokens_.number(any_rank_, sends ? 0 : any_source, world_.size() - 1));
      const int tag = read_options(task, sends ? 0 : any_tag);
      task.operation.action = op::Receive{&world_, peer, tag};
      if (sends) task.operation.action = op::Send{&world_, peer, tag, bytes};
    } else {
      task.operation.action =
          op::Compute{Seconds(tokens_.number("a whole number of nanoseconds", 0, 1e18) / 1e9)};
      read_options(task, 0);
    }
    graph_.add(task);
    return true;
  }

  // Reads the options of a task, and returns its tag. GOAL's tags are unsigned 32-bit numbers, and the value
  // with all bits set means any tag.
  int read_options(Task& task, int min_tag) {
    for (int tag = 0;;) {
      if (tokens_.accept("tag")) {
        const double raw_tag = tokens_.number("a tag", min_tag, std::numeric_limits<std::uint32_t>::max());
        tag = (raw_tag == 2 * max_int + 1 || raw_tag == any_tag) && min_tag == any_tag
                  ? any_tag
                  : static_cast<int>(static_cast<std::int64_t>(raw_tag) & std::numeric_limits<int>::max());
      } else if (tokens_.accept("cpu")) {
        task.cpu = static_cast<int>(tokens_.number("a CPU's number", 0, max_int));
      } else if (tokens_.accept("nic")) {
        tokens_.number("an adapter's number", 0, max_int);
      } else {
        return tag;
      }
    }
  }

  // Calls `visit` with each dependency and the task that its `label` names. Both lists are sorted by label.
  void resolve_labels(auto& dependencies, TaskLabel Dependency::*label, const auto& visit) {
    auto dependency = dependencies.read();
    std::optional<TaskLabel> latest;
    for (auto definition = definitions_.read(); definition; latest = definition->name, ++definition) {
      if (definition->name == latest)
        throw InputError(definition->where,
                         fmt::format("{} is defined twice", definition->name.start.data()));
      for (; dependency && (*dependency).*label == definition->name; ++dependency)
        visit(*dependency, definition->task);
    }
    if (dependency)
      throw InputError(dependency->where,
                       fmt::format("this rank has no operation {}", ((*dependency).*label).start.data()));
  }

  Tokens& tokens_;
  const Communicator& world_;
  RecentLabels& recent_;
  const std::string any_rank_ = fmt::format("a rank below {}", world_.size());
  TaskGraph& graph_;
  ExternalSorter<Definition, ByField<&Definition::name>> definitions_;
  ExternalSorter<Dependency, ByField<&Dependency::name>> dependencies_;
};

// Writes the graphs of ranks to the recording in batches. A second thread writes each batch while the next is
// being read.
class GraphWriter {
 public:
  explicit GraphWriter(Recording& recording) : recording_(recording) {}

  void add(Rank rank, std::unique_ptr<TaskGraph> graph) {
    constexpr TaskNumber tasks_in_batch = 1 << 13;
    tasks_ += graph->size();
    batch_.emplace_back(rank, std::move(graph));
    if (tasks_ < tasks_in_batch) return;
    wait();
    tasks_ = 0;
    writing_ = std::async([this, batch = std::exchange(batch_, {})] { write(batch); });
  }

  void finish() {
    wait();
    write(batch_);
  }

 private:
  using Batch = std::vector<std::pair<Rank, std::unique_ptr<TaskGraph>>>;

  void write(const Batch& batch) {
    for (const auto& [rank, graph] : batch) graph->write(recording_, rank);
  }

  void wait() {
    if (writing_.valid()) writing_.get();
  }

  Recording& recording_;
  Batch batch_;
  TaskNumber tasks_ = 0;
  std::future<void> writing_;
};

}  // namespace

bool is_goal(const std::filesystem::path& /*path*/, std::string_view head) {
  bool is_in_comment = false;
  return lower_case(take_token(head, is_in_comment)) == "num_ranks" && take_token(head, is_in_comment) != ":";
}

std::unique_ptr<Program> read_goal(const std::vector<std::filesystem::path>& files) {
  const auto file_location = Location::whole_file(files.front());
  if (files.size() > 1) throw InputError(file_location, "a GOAL schedule must be a single file");
  Tokens tokens(files.front());
  tokens.expect("num_ranks");
  const auto ranks = static_cast<int>(
      tokens.number(fmt::format("a number of ranks, up to {}", format_integer(max_ranks)), 1, max_ranks));
  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  recording->world() = Communicator::world(ranks);
  std::vector<bool> is_read(ranks);
  bool has_tasks = false;
  RecentLabels recent;
  GraphWriter writer(*recording);
  while (!tokens.current().empty()) {
    const auto where = tokens.where();
    tokens.expect("rank");
    const auto rank = static_cast<Rank>(tokens.number(fmt::format("a rank below {}", ranks), 0, ranks - 1));
    if (is_read[rank]) throw InputError(where, fmt::format("rank {} appears twice", rank));
    is_read[rank] = true;
    auto graph = std::make_unique<TaskGraph>();
    ScheduleReader(tokens, recording->world(), recent, *graph).read();
    if (graph->size() == 0) continue;
    has_tasks = true;
    writer.add(rank, std::move(graph));
  }
  writer.finish();
  if (const auto missing = std::find(is_read.begin(), is_read.end(), false); missing != is_read.end())
    throw InputError(
        file_location,
        fmt::format("the schedule is missing rank {} of its {}", missing - is_read.begin(), ranks),
        "is it cut short?");
  if (!has_tasks) throw InputError(file_location, "the schedule is empty");
  recording->finish({.job = {ranks}, .has_recorded_compute = true, .read_from = files});
  return recording;
}

}  // namespace forerun::traces
