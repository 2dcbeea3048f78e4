// Finds the work queues of a run, in which one rank answers all the others, and replaces them by segments.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

constexpr const char* queue_action = "queue";

// Returns the hub of each channel that has one. A hub is a rank that sends or receives every message of the
// channel.
std::map<int, Rank> find_hubs(const Run& run);

// Replaces each sequence of a rank's messages on these channels by one event.
Runs with_queue_segments(Runs runs, const std::set<int>& channels, SymbolTable& symbols);

// Returns the channels on which a hub answers the other ranks in order of arrival, and not in rank order.
std::set<int> queue_channels(const Run& run, const SymbolTable& symbols);

// Adds the channels that serve the same queue as one of the given channels.
std::set<int> with_whole_queues(std::set<int> channels, const Run& run);

}  // namespace forerun::scale
