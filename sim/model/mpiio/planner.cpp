#include "model/mpiio/planner.hpp"

#include <algorithm>
#include <set>

#include "core/arithmetic.hpp"
#include "model/mpiio/ompio_plan.hpp"
#include "model/mpiio/romio_plan.hpp"

namespace forerun::model {
namespace {

using IoLibrary = IoHints::Library;

// Returns whether a rank's data begins before the last byte of the previous rank.
bool interleave(std::span<const Portion> portions) {
  return std::ranges::adjacent_find(portions, [](const Portion& previous, const Portion& next) {
           return next.view.bytes() > 0 && next.view.begin() < previous.view.end() - 1;
         }) != portions.end();
}

// ROMIO also counts the offset of a rank without data.
Window divided_by_romio(std::span<const Portion> portions, const Owners& owners) {
  Window whole = owners.whole();
  for (const auto& portion : portions)
    whole = {std::min(whole.begin, portion.view.begin()), std::max(whole.end, portion.view.end())};
  return whole;
}

}  // namespace

bool Planner::has_stripe_driver(const File& file) const {
  return file_system_.kind().gathers_by_stripe && file.tier == FileSet::Tier::file_system;
}

// The Lustre drivers of both libraries gather every write by stripe, and leave reads to their generic code.
bool Planner::is_by_stripe(const Call& call) const {
  return call.writes && settings_.is_by_stripe.value_or(has_stripe_driver(call.file));
}

IoLibrary Planner::library_for(const File& file, const IoHints& hints) const {
  if (settings_.library != IoLibrary::unknown) return settings_.library;
  if (settings_.is_cray() || settings_.of_mpi == IoLibrary::romio) return IoLibrary::romio;
  if (has_stripe_driver(file))
    return hints.recorded == IoLibrary::ompio && !hints.needs_romio() ? IoLibrary::ompio : IoLibrary::romio;
  if (hints.recorded != IoLibrary::unknown) return hints.recorded;
  return settings_.of_mpi == IoLibrary::ompio && !hints.needs_romio() ? IoLibrary::ompio : IoLibrary::romio;
}

std::int64_t Planner::buffer_for(const IoHints& hints, std::int64_t by_default) const {
  const Bytes given = hints.buffer > Bytes() ? hints.buffer : settings_.buffer;
  return given > Bytes() ? byte_count(given) : by_default;
}

// ROMIO takes at most as many aggregators from a node as cb_config_list allows, whatever cb_nodes says.
// Cray's library has no such limit. The Lustre driver then takes a divisor or a multiple of the stripe count,
// so that each target has the same writers in every round.
int Planner::count_romio_aggregators(std::span<const Portion> portions, StripeLayout layout,
                                     const IoHints& hints) const {
  std::set<NodeIndex> nodes;
  for (const auto& portion : portions) nodes.insert(portion.client.endpoint.node);
  const auto ranks = static_cast<int>(portions.size());
  const bool is_cray = settings_.is_cray();
  const int per_target =
      std::min(hints.per_target > 0 ? hints.per_target : std::max(settings_.per_target, 1), ranks);
  const std::int64_t per_node =
      is_cray || hints.per_node == IoHints::every_rank ? ranks : std::max(hints.per_node, 1);
  const std::int64_t for_targets = std::int64_t{per_target} * layout.count;
  const auto wanted = hints.aggregators > 0 ? hints.aggregators : is_cray ? for_targets : ranks;
  auto count = std::min({wanted, per_node * std::ssize(nodes), std::int64_t{ranks}});
  if (!is_by_stripe(portions.front().call)) return static_cast<int>(count);
  if (!is_cray) count = std::min(count, for_targets);
  while (count % layout.count != 0 && layout.count % count != 0) --count;
  return static_cast<int>(count);
}

// OMPIO does not gather the data of two ranks. On Lustre, it has one writer for each target of a striped
// file.
Gathering Planner::decide_as_ompio(std::span<const Portion> portions, const Owners& owners,
                                   StripeLayout layout, const IoHints& hints) const {
  const auto ranks = static_cast<int>(portions.size());
  if (ranks <= 2) return {};
  const auto buffer = buffer_for(hints, 32 << 20);
  const int count =
      hints.aggregators > 0 ? hints.aggregators : OmpioPlan::count_aggregators(portions, buffer);
  if (is_by_stripe(portions.front().call))
    return {IoLibrary::ompio, std::min(layout.count > 1 ? layout.count : count, ranks)};
  return {IoLibrary::ompio, std::min(count, ranks), std::min(buffer, 2 * owners.bytes())};
}

Gathering Planner::decide(std::span<const Portion> portions, const Owners& owners, StripeLayout layout,
                          const IoHints& hints) const {
  using Use = IoHints::Use;
  const auto& call = portions.front().call;
  if (library_for(call.file, hints) == IoLibrary::ompio)
    return decide_as_ompio(portions, owners, layout, hints);
  const Use gathers = call.writes ? hints.gathers_writes : hints.gathers_reads;
  if (gathers == Use::disable || (gathers == Use::automatic && !is_by_stripe(call) && !interleave(portions)))
    return {};
  return {IoLibrary::romio, count_romio_aggregators(portions, layout, hints),
          is_by_stripe(call) ? 0 : std::min(buffer_for(hints, 16 << 20), owners.whole().size())};
}

// The drivers of file systems with locks align the ranges to the stripes. The generic one needs
// striping_unit.
std::unique_ptr<CollectivePlan> Planner::plan(std::span<const Portion> portions, const Owners& owners,
                                              StripeLayout layout, Gathering gathering) const {
  const auto [library, aggregators, buffer] = gathering;
  if (buffer == 0)
    return std::make_unique<RomioPlan>(
        portions, owners, Domains::by_stripe(owners.whole(), aggregators, byte_count(layout.size)));
  if (library == IoLibrary::ompio) return std::make_unique<OmpioPlan>(portions, owners, aggregators, buffer);
  const Bytes unit =
      file_system_.kind().locking.reach ? layout.size : portions.front().call.file.set->stripe_size;
  auto ranges = divide_evenly(divided_by_romio(portions, owners), aggregators, byte_count(unit));
  for (auto& range : ranges) range = owners.selected_in(range).first;
  return std::make_unique<RomioPlan>(portions, owners, Domains::by_range(std::move(ranges), buffer));
}

}  // namespace forerun::model
