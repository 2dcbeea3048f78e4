// The events of all ranks of all runs, laid side by side. A column holds those that one step would yield.
#pragma once

#include "scale/peers.hpp"
#include "scale/splits.hpp"

namespace forerun::scale {

struct Column {
  int form = 0;
  int split = 0;
  int leader = 0;                                        // the largest run in it
  std::vector<Peer> peers;                               // that explain the leader's, the likeliest first
  std::vector<std::vector<Place>> places;                // by run
  std::vector<std::vector<std::pair<Rank, Work>>> work;  // before it, by run
  std::vector<int> awaited;                              // of a wait, the columns that posted
};

using Columns = std::vector<Column>;

// All that is known before the events are aligned.
struct Evidence {
  Evidence(const Runs& all, Vocabulary& shared, Grid layout);

  const Runs& runs;
  Vocabulary& vocabulary;
  Grid grid;
  Splits splits;
  std::vector<Shape> shapes;  // of the grid, by run

  int largest() const { return static_cast<int>(runs.size()) - 1; }
  const Form& form_of(const Column& column) const { return vocabulary.forms[column.form]; }

  std::string_view caller_of(const Event& event) const {
    return event.channel == none ? std::string_view() : vocabulary.channels[event.channel].second;
  }

  PeerQuery asker(int split, int run, Rank rank) const {
    const auto& seat = splits.seat(split, run, rank);
    return {seat.member, seat.size, split == 0 ? &shapes[run] : nullptr};
  }

  // Whether a rule gives all peers of the column's leader.
  bool explains(const Peer& peer, const Column& column) const;
};

struct Alignment {
  Evidence evidence;
  Columns columns;
  std::set<int> irregular;  // channels that follow no rule. If there are any, the columns are cut short
};

// The largest run sets the order, and the others join each column that their next events suit. So a loop that
// is shorter on fewer ranks, or an axis that they lack, needs no further care.
// Of the likely grids, it takes the one that needs the fewest columns.
Alignment align(const Runs& runs, Vocabulary& vocabulary);

// Adds a column for each wait, and then hands every piece of work to a column.
Columns with_waits_and_work(Columns columns, const Evidence& evidence);

}  // namespace forerun::scale
