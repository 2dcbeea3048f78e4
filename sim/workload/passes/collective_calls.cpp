#include "workload/passes/collective_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "ops/view.hpp"
#include "workload/passes/file_uses.hpp"
#include "workload/passes/open_file.hpp"
#include "workload/passes/rewritten.hpp"

namespace forerun::workload {
namespace {

// An operation that stands for more calls than this becomes this many collective calls.
constexpr std::int64_t max_calls_per_operation = 256;

struct DataCall {
  FileId file;
  bool writes;
  double bytes;

  // Ranks with uneven shares of the data still make the same call.
  bool operator==(const DataCall& other) const { return file == other.file && writes == other.writes; }
  bool has_size_like(const DataCall& other) const {
    constexpr double widest_ratio = 64;
    return bytes <= other.bytes * widest_ratio && other.bytes <= bytes * widest_ratio;
  }
};

// The calls between two collectives of a group.
struct CallInterval {
  std::vector<DataCall> calls;
  int ranks_with_calls = 0;
  bool differs_by_rank = false;
  bool has_messages = false;
};

// The ranks that use the same files.
struct FileGroup {
  Communicator members;
  std::map<std::int64_t, CallInterval> intervals;
  mutable std::map<const Communicator*, bool> is_within;

  bool is_synchronised_by(const Communicator* communicator) const {
    const auto [entry, is_new] = is_within.try_emplace(communicator, communicator != nullptr);
    for (int i = 0; is_new && entry->second && i < members.size(); ++i)
      entry->second = communicator->contains(members.rank_at(i));
    return entry->second;
  }

  // Returns the calls that become collective in an interval.
  std::span<const DataCall> sequence(std::int64_t number) const {
    const auto found = intervals.find(number);
    if (found == intervals.end()) return {};
    const auto& [calls, ranks, differs, has_messages] = found->second;
    return has_messages && (differs || ranks < members.size()) ? std::span<const DataCall>() : calls;
  }
};

// What an operation means for the order of collective calls.
struct Meaning {
  std::optional<DataCall> call;  // an independent call
  std::int64_t count = 1;
  const Communicator* synchronises = nullptr;
  bool communicates = false;
  bool hides_calls = false;  // The recorded calls that follow belong to a selection of parallel HDF5.
};

template <class Op>
concept HasCommunicator = requires(Op action) {
  action.communicator;
};

template <class Op>
Meaning meaning_of(const Op& action) {
  if constexpr (std::is_same_v<Op, op::FileAccess>) {
    if (action.is_on_gpu) return {};
    return {DataCall{{action.files, action.index},
                     action.writes,
                     action.bytes.value() / static_cast<double>(action.calls)},
            std::min(action.calls, max_calls_per_operation)};
  } else if constexpr (std::is_same_v<Op, op::ViewAccess>) {
    if (action.communicator == nullptr)
      return {DataCall{
          {action.files, action.index}, action.writes, static_cast<double>(View(action.shape).bytes())}};
    return {.synchronises = action.communicator, .communicates = true};
  } else if constexpr (std::is_same_v<Op, op::Selection>) {
    if (!action.dataset->is_parallel) return {};
    if (action.communicator != nullptr || action.dataset->filter)
      return {.synchronises = action.communicator, .communicates = true, .hides_calls = true};
    return {.call = DataCall{{action.dataset->files, action.index},
                             action.writes,
                             static_cast<double>(volume(action.dataset->shape))},
            .hides_calls = true};
  } else if constexpr (std::is_same_v<Op, op::Collective>) {
    return {.synchronises = action.request == blocking ? action.communicator : nullptr, .communicates = true};
  } else {
    return {.communicates = HasCommunicator<Op>};
  }
}

// The calls of one part of an operation that stands for several calls.
std::vector<std::int64_t> shape_of_part(const op::FileAccess& access, std::int64_t part, std::int64_t parts) {
  const auto bytes = byte_count(access.bytes);
  const auto size = bytes / access.calls;
  const auto first = access.calls * part / parts;
  const auto count = access.calls * (part + 1) / parts - first;
  const auto stride = std::max(byte_count(access.stride), size);
  const auto begin = byte_count(access.offset) + first * stride;
  if (stride > size) return {begin, size, count, stride};
  return {begin, part + 1 == parts ? bytes - first * size : count * size};
}

class CollectiveCalls final : public RewrittenProgram {
 public:
  CollectiveCalls(const std::shared_ptr<Program>& source, const WhatIfs& changes)
      : RewrittenProgram(source), changes_(changes) {
    for (const Dataset* dataset : facts_.datasets) {
      if (dataset->is_parallel) parallel_files_.emplace(dataset->files, dataset->index);
      if (dataset->is_parallel && dataset->filter && wish_for({dataset->files, dataset->index}))
        facts_.warnings.push_back(
            fmt::format("'collective' does not change {}, which has a filter", dataset->name));
    }
    form_groups(
        FileUses(*source, changes, [](const FileSet& files) { return files.access.is_collective == true; }));
    for (Rank rank = 0; rank < facts_.job.ranks && !groups_.empty(); ++rank)
      add_intervals(rank, SourceOperations(std::move(open_to_inspect(*source, rank).front())));
    warn_of_independent_calls();
  }

 private:
  // A rank's place in the intervals of one group.
  struct Position {
    const FileGroup* group;
    std::int64_t interval = 0;
    std::span<const DataCall> left;

    // If some ranks make extra calls, such as for a header, the sizes tell which calls belong together.
    std::size_t find(const DataCall& call) const {
      auto found = std::ranges::find_if(
          left, [&](const DataCall& other) { return other == call && other.has_size_like(call); });
      if (found == left.end() || !group->intervals.at(interval).differs_by_rank)
        found = std::ranges::find(left, call);
      return static_cast<std::size_t>(found - left.begin());
    }
  };

  std::optional<bool> wish_for(const FileId& file) const {
    return changes_.files_for(file.first, file.second)->access.is_collective;
  }

  void form_groups(const FileUses& uses) {
    std::map<std::vector<Rank>, FileGroup*> by_members;
    for (const auto& [file, use] : uses.files) {
      if (use.regions.size() < 2) continue;
      std::vector<Rank> members;
      members.reserve(use.regions.size());
      for (const auto& region : use.regions) members.push_back(region.rank);
      FileGroup*& group = by_members[members];
      if (group == nullptr) {
        const int id = uses.last_communicator + static_cast<int>(by_members.size());
        group = &groups_.emplace_back(FileGroup{Communicator(id, members)});
        for (const Rank rank : members) groups_of_rank_[rank].push_back(group);
      }
      group_of_file_[file] = group;
    }
    if (groups_.empty() && !uses.files.empty())
      facts_.warnings.emplace_back(
          "'collective: true' changes nothing, because only one rank uses each of those files in the "
          "replayed calls; for a file of each rank, add 'shared: true'");
  }

  // Returns the group whose collective call this becomes. HDF5 accesses its headers independently in any
  // case.
  const FileGroup* group_for(const Meaning& meaning) const {
    if (!meaning.call || (!meaning.hides_calls && parallel_files_.contains(meaning.call->file)))
      return nullptr;
    const auto found = group_of_file_.find(meaning.call->file);
    return found != group_of_file_.end() ? found->second : nullptr;
  }

  void add_intervals(Rank rank, SourceOperations source) {
    const auto& groups = groups_of_rank_[rank];
    std::vector<std::pair<std::int64_t, CallInterval>> own(groups.size());
    const auto end_interval = [&](std::size_t at) {
      const auto number = own[at].first++;
      auto ended = std::exchange(own[at].second, {});
      if (ended.calls.empty() && !ended.has_messages) return;
      auto& interval = groups[at]->intervals[number];
      interval.has_messages |= ended.has_messages;
      if (ended.calls.empty()) return;
      interval.differs_by_rank |= interval.ranks_with_calls++ > 0 && ended.calls != interval.calls;
      if (ended.calls.size() > interval.calls.size()) interval.calls = std::move(ended.calls);
    };
    while (source.advance()) {
      const auto meaning =
          std::visit([](const auto& action) { return meaning_of(action); }, source.current.action);
      const FileGroup* group = group_for(meaning);
      const auto* access = std::get_if<op::FileAccess>(&source.current.action);
      merges_calls_ |= group != nullptr && access != nullptr && access->calls > meaning.count;
      for (std::size_t at = 0; at < groups.size(); ++at) {
        auto& interval = own[at].second;
        if (groups[at] == group) {
          interval.calls.insert(interval.calls.end(), meaning.count, meaning.call.value());
        } else if (groups[at]->is_synchronised_by(meaning.synchronises)) {
          end_interval(at);
        } else {
          interval.has_messages |= meaning.communicates || group != nullptr;
        }
      }
      while (meaning.hides_calls && source.advance() && !is_selection_end(source.current.action)) {
      }
    }
    for (std::size_t at = 0; at < groups.size(); ++at) end_interval(at);
  }

  void warn_of_independent_calls() {
    if (merges_calls_)
      facts_.warnings.push_back(
          fmt::format("a run of more than {0} equal calls is simulated as {0} collective calls, which "
                      "understates their overhead",
                      max_calls_per_operation));
    for (const auto& group : groups_) {
      for (const auto& [number, interval] : group.intervals) {
        if (interval.calls.empty() || !group.sequence(number).empty()) continue;
        const auto& [files, index] = interval.calls.front().file;
        facts_.warnings.push_back(
            fmt::format("some calls on {} stay independent, because the ranks make different calls between "
                        "their messages",
                        files->paths.empty() ? files->name : files->paths[index]));
        break;
      }
    }
  }

  static Actions join_without_data(Position& position, std::size_t count) {
    static constexpr std::array<std::int64_t, 2> nothing{};
    const Communicator* members = &position.group->members;
    for (const auto& [file, writes, bytes] :
         std::exchange(position.left, position.left.subspan(count)).first(count)) {
      co_yield op::Collective{members};
      co_yield op::ViewAccess{file.first, file.second, members, nothing, writes};
    }
  }

  // A call that the sequence lacks stays independent.
  static Actions as_collective(Operation::Action action, DataCall call, std::int64_t parts,
                               Position& position) {
    for (std::int64_t part = 0; part < parts; ++part) {
      const auto match = position.find(call);
      const Communicator* members = match < position.left.size() ? &position.group->members : nullptr;
      if (members == nullptr && part == 0) {
        co_yield action;
        co_return;
      }
      if (members != nullptr) {
        for (auto calls = join_without_data(position, match); const auto* empty = calls.next();)
          co_yield *empty;
        position.left = position.left.subspan(1);
      }
      if (auto* selection = std::get_if<op::Selection>(&action)) {
        selection->communicator = members;
        selection->is_changed = true;
        co_yield action;
        co_return;
      }
      if (members != nullptr) co_yield op::Collective{members};
      if (const auto* access = std::get_if<op::FileAccess>(&action)) {
        const auto shape = shape_of_part(*access, part, parts);
        co_yield op::ViewAccess{access->files, access->index,  members,
                                shape,         access->writes, access->recorded / static_cast<double>(parts)};
      } else {
        std::get<op::ViewAccess>(action).communicator = members;
        co_yield action;
      }
    }
  }

  // HDF5 fills a new dataset collectively in any case.
  Operation::Action without_unwanted_collective(Operation::Action action) const {
    if (auto* view = std::get_if<op::ViewAccess>(&action);
        view != nullptr && wish_for({view->files, view->index}) == false)
      view->communicator = nullptr;
    if (auto* selection = std::get_if<op::Selection>(&action);
        selection != nullptr && !selection->allocates && !selection->dataset->filter &&
        wish_for({selection->dataset->files, selection->index}) == false)
      selection->is_changed = std::exchange(selection->communicator, nullptr) != nullptr;
    return action;
  }

  Actions rewrite(SourceOperations& source, Rank rank, bool is_main_thread) const override {
    std::vector<Position> positions;
    if (const auto found = groups_of_rank_.find(rank); is_main_thread && found != groups_of_rank_.end()) {
      for (const FileGroup* group : found->second) positions.push_back({group, 0, group->sequence(0)});
    }
    while (source.advance()) {
      const auto meaning =
          std::visit([](const auto& action) { return meaning_of(action); }, source.current.action);
      for (auto& position : positions) {
        if (!position.group->is_synchronised_by(meaning.synchronises)) continue;
        for (auto calls = join_without_data(position, position.left.size()); const auto* call = calls.next();)
          co_yield *call;
        position.left = position.group->sequence(++position.interval);
      }
      const auto* view = source.view_after_barrier();
      if (view != nullptr && wish_for({view->files, view->index}) == false) continue;
      if (const auto position = std::ranges::find(positions, group_for(meaning), &Position::group);
          position != positions.end()) {
        for (auto calls =
                 as_collective(source.current.action, meaning.call.value(), meaning.count, *position);
             const auto* call = calls.next();)
          co_yield *call;
      } else {
        co_yield without_unwanted_collective(source.current.action);
      }
      while (meaning.hides_calls && !is_selection_end(source.current.action) && source.advance())
        co_yield source.current.action;
    }
    for (auto& position : positions) {
      for (auto calls = join_without_data(position, position.left.size()); const auto* call = calls.next();)
        co_yield *call;
    }
  }

  const WhatIfs& changes_;
  std::set<FileId> parallel_files_;
  std::deque<FileGroup> groups_;
  std::map<FileId, const FileGroup*> group_of_file_;
  std::map<Rank, std::vector<FileGroup*>> groups_of_rank_;
  bool merges_calls_ = false;
};

}  // namespace

std::shared_ptr<Program> with_collective_calls(const std::shared_ptr<Program>& program,
                                               const WhatIfs& changes) {
  const auto has_wish = [](const FileSet* files) { return files->access.is_collective.has_value(); };
  if (std::ranges::none_of(changes.all_files(), has_wish)) return program;
  return std::make_shared<CollectiveCalls>(program, changes);
}

}  // namespace forerun::workload
