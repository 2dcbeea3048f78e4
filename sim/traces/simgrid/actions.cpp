#include "traces/simgrid/actions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "traces/simgrid/collectives.hpp"

namespace forerun::traces {
namespace {

constexpr Label exchange_label = 0;
constexpr Label collective_label = 1;
constexpr std::string_view name_all_files = "give the files of all ranks, or their index file";

// A wait names its request by peer and tag, so those make the label.
Label request_label(bool receives, Rank peer, int tag) {
  return (Label{peer - no_peer + 1} << 33) + ((Label{tag} - any_tag) << 1) + (receives ? 1 : 0);
}

bool is_unsupported(std::string_view action) {
  constexpr std::array names{"put",    "get",         "accumulate",      "get_accumulate",   "rput",
                             "rget",   "raccumulate", "rget_accumulate", "compare_and_swap", "startall",
                             "migrate"};
  return std::ranges::count(names, action) > 0 || action.starts_with("win_") || action.starts_with("io");
}

}  // namespace

Rank rank_of_line(const WordReader& reader) {
  const auto rank = parse_number(reader.words().front());
  if (!rank || *rank < 0 || *rank >= max_ranks || *rank != std::floor(*rank)) {
    reader.fail(0,
                fmt::format("a line of a SimGrid trace must start with a rank from 0 to {}", max_ranks - 1),
                "if the program or its launcher printed this line, remove it");
  }
  return static_cast<Rank>(*rank);
}

void SimgridActions::convert(const WordReader& reader) {
  rank_ = rank_of_line(reader);
  if (reader.words().size() < 2) reader.fail(1, "the line ends before its action", "is the trace cut short?");
  if (std::ssize(ranks_) <= rank_) ranks_.resize(rank_ + 1);
  auto& record = ranks_[rank_];
  const SimgridLine line(reader, record.default_type, recording_.trace_warnings);
  const auto action = lower_case(reader.words()[1]);
  record.last_line = line.where();

  if (record.has_finalized) {
    if (action == "compute") return;  // the clock has stopped
    reader.fail(1, fmt::format("rank {} continues after its finalize", rank_), "is its file listed twice?");
  }
  if (convert_message(action, line) || convert_local(action, line) || convert_wait(action, line) ||
      convert_collective(action, line)) {
    return;
  }
  if (is_unsupported(action)) return line.warn(reader.words()[1], "is not modelled, and takes no time");
  if (!unknown_) unknown_ = {std::string(reader.words()[1]), std::string(reader.line()), line.where()};
  if (unknown_->action == reader.words()[1]) ++unknown_->count;
}

int SimgridActions::finish(const Location& trace) {
  if (unknown_) {
    throw InputError(
        unknown_->first,
        fmt::format("unknown action {} ({})", unknown_->action, format_count(unknown_->count, "time")), {},
        unknown_->line);
  }
  const auto ranks = static_cast<int>(ranks_.size());
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto& record = ranks_[rank];
    if (record.last_line.source == nullptr) {
      throw InputError(trace, fmt::format("the trace has no lines for rank {}", rank), name_all_files);
    }
    if (!record.has_finalized) {
      throw InputError(record.last_line,
                       fmt::format("the trace is cut short: rank {} ends without finalize", rank));
    }
  }
  if (highest_mentioned_ >= ranks) {
    throw InputError(
        mentioned_at_,
        fmt::format("there is no rank {}: the trace has {}", highest_mentioned_, format_count(ranks, "rank")),
        name_all_files);
  }
  recording_.world() = Communicator::world(ranks);
  return ranks;
}

bool SimgridActions::convert_local(std::string_view action, const SimgridLine& line) {
  if (action == "compute") {
    line.expect(1, 1, "FLOPS");
    emit(op::Compute{.flops = Flops(line.non_negative_number(0))});
  } else if (action == "sleep") {
    line.expect(1, 1, "SECONDS");
    emit(op::Delay{Seconds(line.non_negative_number(0))});
  } else if (action == "init") {
    ranks_[rank_].default_type = Bytes(line.arguments() > 0 ? sizeof(double) : 1);
  } else if (action == "finalize") {
    emit(op::Wait{});  // the engine would wait too, but without this line's location
    ranks_[rank_].has_finalized = true;
  } else if (action == "comm_split" || action == "comm_dup") {
    line.warn(action, "has no members in this format, so every collective runs on all ranks");
  } else {
    return action == "comm_size" || action == "location";
  }
  return true;
}

bool SimgridActions::convert_message(std::string_view action, const SimgridLine& line) {
  const bool is_immediate = action.starts_with('i');
  const auto verb = action.substr(is_immediate ? 1 : 0);
  if (verb == "send" || verb == "ssend" || verb == "bsend" || verb == "rsend") {
    line.expect(3, 4, "TO TAG COUNT [TYPE]");
    const Rank to = peer(line, 0, no_peer);
    const auto mode = verb == "ssend"   ? SendMode::synchronous
                      : verb == "bsend" ? SendMode::buffered
                                        : SendMode::standard;
    const int tag = line.tag(1);
    send(to, tag, line.size(2, 3), is_immediate ? request_label(false, to, tag) : blocking, mode);
  } else if (verb == "recv") {
    line.expect(3, 4, "FROM TAG COUNT [TYPE]");
    line.number(2);
    const Rank from = peer(line, 0, any_source);
    const int tag = line.tag(1);
    receive(from, tag, is_immediate ? request_label(true, from, tag) : blocking,
            is_immediate && from == any_source && line.integer(0) == smpi::undefined);
  } else if (action == "sendrecv") {
    line.expect(4, 6, "SEND_COUNT TO RECEIVE_COUNT FROM [TYPE TYPE]");
    send(peer(line, 1, no_peer), 0, line.size(0, 4), exchange_label);
    receive(peer(line, 3, any_source), 0, exchange_label);
    emit(op::Wait{.requests = {&exchange_label, 1}});
  } else if (action == "start") {
    // The tracer gives a persistent request's receiver and its size in bytes, whichever side it is.
    line.expect(3, 4, "RECEIVER TAG BYTES [TYPE]");
    if (const Rank to = peer(line, 0, no_peer); to == rank_) {
      receive(any_source, line.tag(1), request_label(true, any_source, line.tag(1)), true);
    } else {
      send(to, line.tag(1), Bytes(line.non_negative_number(2)), request_label(false, to, line.tag(1)));
    }
  } else {
    return false;
  }
  return true;
}

bool SimgridActions::convert_wait(std::string_view action, const SimgridLine& line) {
  using enum op::Wait::Mode;
  const bool blocks = action.starts_with("wait");
  if (!blocks && !action.starts_with("test")) return false;
  if (const auto which = action.substr(4); !which.empty()) {
    if (which != "all" && which != "any" && which != "some") return false;
    emit(op::Wait{.wait_mode = which == "all" ? all : which == "any" ? any : some, .blocks = blocks});
    return true;
  }
  line.expect(3, 3, "SENDER RECEIVER TAG");
  // SMPI's own collectives use these tags.
  if (line.integer(2) < any_tag && line.integer(2) != smpi::any_tag) {
    emit(op::Wait{{&collective_label, 1}, oldest, blocks});
    return true;
  }
  const Rank from = peer(line, 0, any_source);
  const Rank to = peer(line, 1, no_peer);
  if (from != rank_ && to != rank_) {
    line.fail(0, fmt::format("rank {} is neither the sender nor the receiver", rank_));
  }
  const int tag = line.tag(2);
  const std::array labels{request_label(false, to, tag), request_label(true, from, tag),
                          request_label(true, any_source, tag)};
  const std::size_t first = from == rank_ ? 0 : 1;
  emit(op::Wait{std::span(labels).subspan(first, to == rank_ ? labels.size() - first : 1), oldest, blocks});
  return true;
}

bool SimgridActions::convert_collective(std::string_view action, const SimgridLine& line) {
  const bool is_immediate = action.starts_with('i');
  auto read = read_simgrid_collective(action.substr(is_immediate ? 1 : 0), line, count_ranks_, blocks_);
  if (!read) return false;
  read->call.communicator = &recording_.world();
  read->call.request = is_immediate ? collective_label : blocking;
  track_highest_rank(read->call.root, line.where());
  emit(read->call);
  if (read->flops > Flops()) emit(op::Compute{.flops = read->flops});
  return true;
}

void SimgridActions::emit(const Operation::Action& action) {
  recording_.spool.append(rank_, {action, ranks_[rank_].last_line});
}

void SimgridActions::send(Rank to, int tag, Bytes bytes, Label request, SendMode mode) {
  if (to == any_source || tag == any_tag) {
    throw InputError(ranks_[rank_].last_line, "a send cannot have a wildcard");
  }
  const op::Send message{&recording_.world(), to, tag, bytes, request, mode};
  recording_.pairing.count(rank_, message);
  emit(message);
}

void SimgridActions::receive(Rank from, int tag, Label request, bool may_be_unmatched) {
  const op::Receive message{&recording_.world(), from, tag, request, false, may_be_unmatched};
  recording_.pairing.count(rank_, message);
  emit(message);
}

Rank SimgridActions::peer(const SimgridLine& line, int argument, Rank if_undefined) {
  const int value = line.integer(argument);
  if (value == smpi::undefined) return if_undefined;
  if (value == smpi::proc_null) return no_peer;
  if (value == smpi::any_source || value == any_source) return any_source;
  if (value < 0 || value >= max_ranks) line.fail(argument, fmt::format("there is no rank {}", value));
  track_highest_rank(value, line.where(argument));
  return value;
}

void SimgridActions::track_highest_rank(Rank rank, const Location& where) {
  if (rank <= highest_mentioned_) return;
  highest_mentioned_ = rank;
  mentioned_at_ = where;
}

}  // namespace forerun::traces
