#include "model/mpi/library.hpp"

#include <fmt/core.h>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<std::string> library{
    "library", "openmpi", "Sets the defaults of the rest; smpi for SimGrid XML", "openmpi mpich smpi"};
constexpr Parameter<Bytes> eager_limit{"eager_limit", no_default,
                                       "The largest send between nodes that returns at once"};
constexpr Parameter<Bytes> local_eager_limit{"shared_memory_eager_limit", no_default,
                                             "The same within a node"};
constexpr Parameter<Seconds> overhead{"overhead", no_default,
                                      "A rank's time for each send, and for each receive"};
constexpr Parameter<Seconds> local_overhead{"shared_memory_overhead", no_default,
                                            "The same within a node; overhead by default"};
constexpr Range share{1e-6, 1};
constexpr Parameter<double> link_efficiency{
    "link_efficiency", "1", "The part of a link's bandwidth that is left for a message's data", share};
constexpr Parameter<double> memory_efficiency{
    "memory_efficiency", "1", "The same of a node's memory bandwidth, for messages within it", share};
constexpr Parameter<Bandwidth> copy_rate{
    "copy_rate", no_default, "The most that one message within a node gets; unlimited by default", positive};
constexpr Parameter<bool> one_stream{"one_stream", "false",
                                     "Whether all that goes to one rank keeps its order, as over TCP"};
constexpr Parameter<Bytes> burst{"burst", "0 B",
                                 "What a shaped link lets such a stream send at once after a pause"};
constexpr Parameter<bool> gpu_direct{"gpu_direct", "true",
                                     "Whether buffers on GPUs are sent without a copy to the host"};
constexpr Parameter<int> rails{"rails", "64", "The most adapters that one message is striped over",
                               Range{1, 64}};
constexpr Parameter<Seconds> block_overhead{
    "block_overhead", "0 s", "To pack and unpack one block, where an algorithm combines several"};
constexpr Parameter<Bandwidth> pack_rate{
    "pack_rate", no_default, "At which a rank packs and unpacks them; unlimited by default", positive};
constexpr Parameter<int> lockstep_from{"lockstep_from", no_default,
                                       "From this many ranks, a symmetric collective is simulated as one",
                                       Range{2}};
constexpr Parameter<Bytes> header{"header", no_default, "Added to every message"};
constexpr Parameter<bool> handshake{"handshake", no_default,
                                    "Eager and rendezvous; if false, data moves once both sides have posted"};
constexpr Parameter<bool> reductions{"charge_reductions", no_default,
                                     "Whether reducing costs a flop for every 8 bytes"};
constexpr Parameter<Seconds> poll_time{"poll_time", "100 ns", "Of a test or iprobe that fails", Range{1e-9}};
constexpr Parameter<Node> collectives{
    "collectives", no_default, "For each collective, an algorithm or rules, tried before the library's"};

std::string library_name(const Platform& platform, const Section& mpi) {
  return platform.simgrid_xml() && !mpi.has(library) ? "smpi" : mpi.get(library);
}

}  // namespace

const Schema mpi_schema{
    "mpi",
    "platform.mpi",
    "The MPI library",
    {library,           eager_limit, local_eager_limit, overhead, local_overhead, link_efficiency,
     memory_efficiency, copy_rate,   one_stream,        burst,    gpu_direct,     rails,
     block_overhead,    pack_rate,   lockstep_from,     header,   handshake,      reductions,
     poll_time,         collectives}};

MpiLibrary::MpiLibrary(const Platform& platform)
    : own_(platform.top().child("mpi").expect({&mpi_schema})),
      name_(library_name(platform, own_)),
      document_{parse_yaml(read_source(shipped_folder("platforms") / "mpi" / (name_ + ".yaml"))),
                Units::needed},
      shipped_(document_, no_names_),
      protocol_{get(eager_limit),
                get(local_eager_limit),
                get(overhead),
                get(header),
                get(handshake),
                get(reductions),
                get(poll_time),
                own_.get_if_given(local_overhead).value_or(get(overhead)),
                get(link_efficiency),
                get(memory_efficiency),
                own_.get_if_given(copy_rate).value_or(Bandwidth::infinite()),
                get(one_stream),
                get(rails),
                get(block_overhead),
                own_.get_if_given(pack_rate).value_or(Bandwidth::infinite()),
                get(lockstep_from),
                get(burst),
                get(gpu_direct)},
      own_rules_(own_.child(collectives.name)),
      shipped_rules_(shipped_.child(collectives.name)) {
  own_rules_.check();
}

const collective::Algorithm& MpiLibrary::choose(const CollectiveCall& call) {
  auto& latest = latest_.at(static_cast<std::size_t>(call.kind));
  if (latest && latest->first == call) return *latest->second;

  // A non-blocking collective without rules of its own goes by those of the blocking one.
  for (const bool is_immediate : {call.is_immediate, false}) {
    for (Rules* rules : {&own_rules_, &shipped_rules_}) {
      if (const auto* algorithm =
              rules->choose({call.kind, is_immediate, call.ranks, call.bytes, call.is_uneven})) {
        return *latest.emplace(call, algorithm).second;
      }
    }
  }
  throw InputError(document_.tree.where,
                   fmt::format("no rule applies to {} on {} ranks", name_of(call.kind), call.ranks));
}

bool MpiLibrary::has_estimated_overhead() const {
  return !own_.has(overhead) && protocol_.overhead > Seconds();
}

std::string MpiLibrary::describe() const {
  if (!has_estimated_overhead()) {
    return fmt::format("MPI follows the rules of {}.", name_);
  }
  return fmt::format(
      "MPI follows the rules of {}, with an estimated overhead of {} for each send and receive.", name_,
      to_string(protocol_.overhead));
}

}  // namespace forerun::model
