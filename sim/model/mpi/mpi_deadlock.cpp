// Describes the requests that the threads of a deadlocked job wait for.
#include <fmt/format.h>

#include "core/text.hpp"
#include "model/mpi/mpi_model.hpp"

namespace forerun::model {
namespace {

constexpr std::size_t max_requests_named = 4;

// `unreceived` is sorted by destination. It is searched for a message that nearly matches a receive.
std::string describe_request(const Request& request, const std::vector<Envelope>& unreceived,
                             const Deadlock& deadlock) {
  const auto& envelope = request.envelope;
  if (request.kind == Request::Kind::collective)
    return fmt::format("in {}", name_of(static_cast<CollectiveKind>(envelope.tag)));
  if (request.kind == Request::Kind::one_sided) return "in a one-sided call";
  const auto tag = envelope.tag == any_tag ? std::string("any tag") : fmt::format("tag {}", envelope.tag);
  if (request.kind == Request::Kind::send)
    return fmt::format("for {} to receive its message ({})", deadlock.name_of(envelope.destination), tag);
  const auto arrived = std::ranges::equal_range(unreceived, envelope.destination, {}, &Envelope::destination);
  const auto near_miss = std::ranges::find_if(arrived, [&](const Envelope& sent) {
    return !sent.is_of_collective() && sent.source == envelope.source;
  });
  return fmt::format("for a message from {} ({}{})", deadlock.name_of(envelope.source), tag,
                     near_miss == arrived.end() ? ""
                     : near_miss->tag == envelope.tag
                         ? "; one came on another communicator"
                         : fmt::format("; one came with tag {}", near_miss->tag));
}

}  // namespace

void MpiModel::describe_deadlock(Deadlock& deadlock) const {
  collectives_.describe_deadlock(deadlock);
  if (deadlock.unfinished().empty()) return;
  const auto unreceived = messaging_.unreceived();
  const auto by_waiter = messaging_.awaited();
  auto of_signals = semaphores_.awaited();
  for (const Thread* thread : deadlock.unfinished()) {
    const auto& open_requests = requests_[thread->index()];
    auto awaited = open_requests.candidates();
    for (auto [entry, end] = by_waiter.equal_range(&open_requests); entry != end; ++entry)
      awaited.push_back(entry->second);
    if (awaited.empty() && thread->is_main()) awaited = of_signals[thread->rank()];
    if (awaited.empty()) continue;
    std::ranges::sort(awaited, {}, [](const Request* request) {
      const auto& envelope = request->envelope;
      return std::tuple(request->where.line, request->where.column, request->kind != Request::Kind::receive,
                        envelope.tag, envelope.source, envelope.destination);
    });

    std::vector<std::string> parts;
    for (const Request* request : std::span(awaited).first(std::min(awaited.size(), max_requests_named))) {
      const bool was_posted_earlier = request->where.line != thread->where().line;
      parts.push_back(describe_request(*request, unreceived, deadlock) +
                      (was_posted_earlier ? ", posted at " + to_string(request->where) : ""));
    }
    if (awaited.size() > max_requests_named)
      parts.push_back(fmt::format("{} more", awaited.size() - max_requests_named));
    deadlock.add_wait(*thread, join_words(parts), awaited.front()->kind == Request::Kind::collective);
  }
}

}  // namespace forerun::model
