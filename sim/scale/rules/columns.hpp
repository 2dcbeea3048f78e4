// Aligns the events of all ranks of all runs in columns. A column holds the events that one step of the model
// would produce.
#pragma once

#include "scale/rules/peers.hpp"
#include "scale/rules/splits.hpp"

namespace forerun::scale {

struct Column {
  int type = 0;
  int split = 0;
  int leader = 0;           // the largest run in the column
  std::vector<Peer> peers;  // the rules that give the leader's peers, the likeliest first
  std::vector<std::vector<EventRef>> event_refs;         // by run
  std::vector<std::vector<std::pair<Rank, Work>>> work;  // the compute before the column, by run
  std::vector<int> awaited;                              // for a wait, the columns that posted its requests
};

using Columns = std::vector<Column>;

// The runs, with their grid and communicator rules, which are known before the events are aligned.
struct TraceSet {
  TraceSet(const Runs& all_runs, SymbolTable& shared_symbols, Grid layout);

  const Runs& runs;
  SymbolTable& symbols;
  Grid grid;
  Splits splits;
  std::vector<Shape> shapes;  // the grid's shape in each run

  int largest() const { return static_cast<int>(runs.size()) - 1; }
  const EventType& type_of(const Column& column) const { return symbols.event_types[column.type]; }

  std::string_view caller_of(const Event& event) const {
    return event.channel == none ? std::string_view() : symbols.channels[event.channel].second;
  }

  PeerQuery peer_query(int split, int run, Rank rank) const {
    const auto& position = splits.position(split, run, rank);
    return {position.member, position.size, split == 0 ? &shapes[run] : nullptr};
  }

  // Returns whether a rule gives all peers of the column's leader.
  bool explains(const Peer& peer, const Column& column) const;
};

struct Alignment {
  TraceSet trace_set;
  Columns columns;
  std::set<int> irregular;  // channels that follow no rule; if there are any, `columns` is incomplete
};

// Aligns the runs on each likely grid, and returns the alignment with the fewest columns. The largest run
// sets the order of the columns, and each other run joins a column if its next events match. A loop that is
// shorter on fewer ranks, or an axis that smaller runs lack, therefore needs no special case.
Alignment align(const Runs& runs, SymbolTable& symbols);

// Adds a column for each wait, and then assigns every compute interval to a column.
Columns with_waits_and_work(Columns columns, const TraceSet& trace_set);

}  // namespace forerun::scale
