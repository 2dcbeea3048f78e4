// Messages that follow no rule are taken out of the runs, and only their statistics stay.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

// The verbs of bursts. In a queue, one rank answers all the others.
constexpr const char* queue_verb = "queue";
constexpr const char* exchange_verb = "exchange";

// The channels on which one rank has a side of every message, each with that rank.
std::map<int, Rank> hubs_of(const Run& run);

// Each stretch of a rank's messages on these channels becomes one event.
Runs with_bursts(Runs runs, const std::set<int>& channels, Vocabulary& vocabulary);

// Those on which a hub answers the others as they come, and not in the order of their ranks.
std::set<int> queue_channels(const Run& run, const Vocabulary& vocabulary);

// With the channels that serve the same queue as one of them.
std::set<int> with_whole_queues(std::set<int> channels, const Run& run);

}  // namespace forerun::scale
