#include "traces/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/random.hpp"
#include "core/text.hpp"

namespace forerun::traces {
namespace {

int tag_bucket(int tag) {
  constexpr int distinct_tags = 127;
  return tag == any_tag ? any_tag : tag % distinct_tags;
}

}  // namespace

std::size_t Pairing::Hash::operator()(const Channel& channel) const {
  const auto pair_of = [](int high, int low) {
    return static_cast<std::uint64_t>(high) << 32U ^ static_cast<std::uint32_t>(low);
  };
  const auto [receiver, tag, sender, communicator] = channel;
  return key_of(pair_of(sender, communicator), pair_of(receiver, tag));
}

Pairing::Channel Pairing::channel(Rank from, Rank to, int tag, const Communicator& communicator) const {
  return {to, tag_bucket(tag), repairs_ ? from : any_source, communicator.id()};
}

void Pairing::count(Rank rank, const op::Send& send) {
  if (send.to != no_peer) ++channels_[channel(rank, send.to, send.tag, *send.communicator)].sends;
}

void Pairing::count(Rank rank, const op::Receive& receive) {
  if (receive.may_be_unmatched) {
    ++ambiguous_receives_;
    if (repairs_) ++ambiguous_by_receiver_[rank];
  } else if (receive.from != no_peer) {
    ++channels_[channel(receive.from, rank, receive.tag, *receive.communicator)].receives;
  }
}

void Pairing::count(Rank rank, const op::Collective& call) {
  ++collective_counts_.try_emplace(call.communicator, call.communicator->size())
        .first->second[call.communicator->member_of(rank)];
}

bool Pairing::has_all_members(Rank rank, const op::Collective& call) {
  const auto found = collective_counts_.find(call.communicator);
  return found == collective_counts_.end() || found->second[call.communicator->member_of(rank)]-- > 0;
}

std::vector<std::string> Pairing::finish_counting() {
  std::erase_if(collective_counts_, [](const auto& entry) {
    return std::ranges::min(entry.second) == std::ranges::max(entry.second);
  });
  for (auto& [communicator, calls] : collective_counts_) std::ranges::fill(calls, std::ranges::min(calls));
  for (const auto& [key, counts] : std::exchange(channels_, {})) {
    if (counts.sends != counts.receives) channels_.emplace(key, counts);
  }
  std::int64_t unreceived = 0;
  std::int64_t unsent = 0;
  for (auto entry = channels_.begin(); entry != channels_.end(); ++entry) {
    const auto [receiver, tag, sender, communicator] = entry.key();
    Counts& counts = entry.value();
    const auto spare = counts.sends - counts.receives;
    // A receive from any source or with any tag takes one of the spare messages.
    auto& wildcards = ambiguous_by_receiver_[receiver];
    const auto taken = std::clamp<std::int64_t>(spare, 0, wildcards);
    wildcards -= taken;
    counts.receives += taken;
    (spare > 0 ? unreceived : unsent) += std::abs(spare) - taken;
    if (repairs_ && spare < 0) continue;
    spare_messages_[{receiver, any_tag}] += spare;
    if (tag != any_tag) spare_messages_[{receiver, tag}] += spare;
  }

  std::vector<std::string> warnings;
  if (!repairs_) {
    channels_.clear();
    if (const auto unmatched = std::min(ambiguous_receives_, ambiguous_receives_ + unsent - unreceived);
        unmatched > 0) {
      warnings.push_back(
          fmt::format("the trace writes MPI_ANY_SOURCE and MPI_PROC_NULL alike; {} that no message is "
                      "left for count as MPI_PROC_NULL",
                      format_count(unmatched, "receive")));
    }
    return warnings;
  }
  if (unreceived > 0) {
    warnings.push_back(
        fmt::format("the trace is missing the receive of {}; repaired by letting those senders go on "
                    "without waiting",
                    format_count(unreceived, "message")));
  }
  if (unsent > 0) {
    warnings.push_back(
        fmt::format("the trace is missing the send of {}; repaired by skipping as many receives",
                    format_count(unsent, "received message")));
  }
  return warnings;
}

void Pairing::repair(Rank rank, op::Send& send) {
  if (send.to == no_peer) return;
  const auto found = channels_.find(channel(rank, send.to, send.tag, *send.communicator));
  if (found != channels_.end() && found->second.sends > found->second.receives) {
    send.mode = SendMode::buffered;
  }
}

void Pairing::repair(Rank rank, op::Receive& receive) {
  if (receive.may_be_unmatched) {
    auto& with_any_tag = spare_messages_[{rank, any_tag}];
    auto& with_tag = spare_messages_[{rank, tag_bucket(receive.tag)}];
    if (with_any_tag <= 0 || with_tag <= 0) {
      receive.from = no_peer;
      return;
    }
    --with_any_tag;
    if (receive.tag != any_tag) --with_tag;
  } else if (receive.from != no_peer) {
    auto found = channels_.find(channel(receive.from, rank, receive.tag, *receive.communicator));
    if (found == channels_.end() || found->second.sends > found->second.receives) return;
    if (found.value().sends-- <= 0) receive.from = no_peer;
  }
}

}  // namespace forerun::traces
