#include "traces/recording.hpp"

#include <algorithm>
#include <cctype>

#include "traces/loop_detection.hpp"

namespace forerun::traces {
namespace {

class RepairedStream : public OperationStream {
 public:
  RepairedStream(std::unique_ptr<OperationStream> recorded, Pairing& pairing, Rank rank)
      : recorded_(std::move(recorded)), pairing_(pairing), rank_(rank) {}

  bool next(const Outcome& latest, Operation& operation) override {
    if (!recorded_->next(latest, operation)) return false;
    if (auto* send = std::get_if<op::Send>(&operation.action)) pairing_.repair(rank_, *send);
    if (auto* receive = std::get_if<op::Receive>(&operation.action)) pairing_.repair(rank_, *receive);
    const auto* call = std::get_if<op::Collective>(&operation.action);
    if (call != nullptr && !pairing_.has_all_members(rank_, *call)) operation.action = op::Delay{};
    const auto* sync = std::get_if<op::WindowSync>(&operation.action);
    if (sync != nullptr && sync->is_collective() &&
        !pairing_.has_all_members(rank_, {.communicator = sync->communicator}))
      operation.action = op::Delay{};
    return true;
  }

  double progress() const override { return recorded_->progress(); }

 private:
  std::unique_ptr<OperationStream> recorded_;
  Pairing& pairing_;
  Rank rank_;
};

// Returns the path with each run of digits replaced by '#'.
std::string path_pattern(std::string_view path) {
  std::string pattern;
  for (const unsigned char letter : path) {
    if (std::isdigit(letter) == 0 || !pattern.ends_with('#'))
      pattern += std::isdigit(letter) != 0 ? '#' : static_cast<char>(letter);
  }
  return pattern;
}

}  // namespace

int Recording::add_thread(Rank rank, int ranks) {
  return threads_.emplace(rank, ranks + static_cast<int>(threads_.size()))->second;
}

const Communicator& Recording::add_communicator(std::vector<Rank> members) {
  return communicators_.emplace_back(static_cast<int>(communicators_.size()), std::move(members));
}

FileSet& Recording::add_files(FileSet files) {
  return files_.emplace_back(std::move(files));
}

std::pair<FileSet*, std::int64_t> Recording::file_at(const std::string& path, const std::string& kind) {
  if (const auto found = by_path_.find(path); found != by_path_.end()) return found->second;
  FileSet*& set = by_pattern_[path_pattern(path) + kind];
  if (set == nullptr) set = &add_files({.name = path_pattern(path) + kind, .is_shared = true});
  set->paths.push_back(path);
  set->sizes.emplace_back();
  set->count = std::ssize(set->paths);
  return by_path_[path] = {set, set->count - 1};
}

void Recording::finish(ProgramFacts facts) {
  facts_ = std::move(facts);
  for (const auto& files : files_) facts_.files.push_back(&files);
  for (const auto& dataset : datasets_) facts_.datasets.push_back(&dataset);
  facts_.phases = std::move(phases);
  std::ranges::move(trace_warnings.warnings(), std::back_inserter(facts_.warnings));
  std::ranges::move(pairing.finish_counting(), std::back_inserter(facts_.warnings));
}

std::vector<std::unique_ptr<OperationStream>> Recording::open(Rank rank, int instance) {
  std::vector<std::unique_ptr<OperationStream>> streams;
  streams.push_back(open_with_loop_period(spool, rank));
  for (auto [thread, end] = threads_.equal_range(rank); thread != end; ++thread) {
    streams.push_back(spool.open(thread->second));
  }
  if (pairing.has_work()) {
    auto& instance_pairing = pairings_.try_emplace(instance, pairing).first->second;
    for (auto& stream : streams)
      stream = std::make_unique<RepairedStream>(std::move(stream), instance_pairing, rank);
  }
  return streams;
}

// Several threads race for semaphores and channels, so their outcome is not known in advance.
bool Recording::outline(Rank rank, Outline& outline) {
  if (pairing.has_work() || !threads_.empty()) return false;
  Operation operation;
  for (const auto stream = spool.open(rank); stream->next({}, operation);) outline.add(operation.action);
  return true;
}

}  // namespace forerun::traces
