// Converts the lines of a SimGrid trace to operations: those that SimGrid 3.32 replays, and those that
// `smpirun -trace-ti` writes besides.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/io/files.hpp"
#include "traces/recording.hpp"
#include "traces/simgrid/line.hpp"

namespace forerun::traces {

// Returns the rank that a line starts with.
Rank rank_of_line(const WordReader& reader);

class SimgridActions {
 public:
  // `count_ranks` looks ahead through the whole trace, so it is called only when a line needs it.
  SimgridActions(Recording& recording, std::function<int()> count_ranks)
      : recording_(recording), count_ranks_(std::move(count_ranks)) {}

  void convert(const WordReader& reader);

  // Checks that the trace is whole, and returns its rank count.
  int finish(const Location& trace);

 private:
  struct RankRecord {
    Location last_line;
    Bytes default_type{1};
    bool has_finalized = false;
  };

  struct Unknown {
    std::string action;
    std::string line;
    Location first;
    std::int64_t count = 0;
  };

  bool convert_local(std::string_view action, const SimgridLine& line);
  bool convert_message(std::string_view action, const SimgridLine& line);
  bool convert_wait(std::string_view action, const SimgridLine& line);
  bool convert_collective(std::string_view action, const SimgridLine& line);

  void emit(const Operation::Action& action);
  void send(Rank to, int tag, Bytes bytes, Label request, SendMode mode = SendMode::standard);
  void receive(Rank from, int tag, Label request, bool may_be_unmatched = false);
  Rank peer(const SimgridLine& line, int argument, Rank if_undefined);
  void track_highest_rank(Rank rank, const Location& where);

  Recording& recording_;
  std::function<int()> count_ranks_;
  Rank rank_ = 0;
  std::vector<RankRecord> ranks_;
  std::vector<Bytes> blocks_;
  Rank highest_mentioned_ = 0;
  Location mentioned_at_;
  std::optional<Unknown> unknown_;
};

}  // namespace forerun::traces
