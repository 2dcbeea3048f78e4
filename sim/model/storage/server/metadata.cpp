#include "model/storage/server/metadata.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

Resource rate_resource(const std::string& key, const std::string& subject, Frequency rate) {
  const auto path = "platform.storage.metadata." + key;
  return {path, subsystem::storage, subject + to_string(rate), set_option(path, rate * 2),
          "metadata servers"};
}

}  // namespace

Metadata::Metadata(const StorageSettings& settings, FlowEngine& engine)
    : settings_(settings),
      engine_(engine),
      busy_until_(settings.metadata.servers),
      load_(rate_resource("rate", "the busiest metadata server answers ", settings.metadata.rate)),
      changes_(rate_resource("change_rate", "the busiest metadata server creates and removes at ",
                             settings.metadata.change_rate)),
      directories_(rate_resource("directory_rate", "a shared directory takes creates and removes at ",
                                 settings.metadata.directory_rate.value_or(Frequency()))),
      objects_({"platform.storage.metadata.per_object", subsystem::storage,
                "the busiest metadata server creates and removes the objects of widely striped files"}),
      waits_({"platform.storage.metadata.latency", subsystem::storage,
              "a thread waits for the latency of its metadata calls",
              set_option("platform.storage.metadata.latency", settings.metadata.latency / 2)}) {}

// Calls that arrive within about 1% of a service time are served in the order of their ranks. Otherwise
// rounding errors would decide which of two equal ranks goes first. The span is not a round number, because
// arrivals would then fall exactly on its end.
Task Metadata::ask(Client client, File file, FileAction action, int objects, double times) {
  const Frequency fastest = std::max(settings_.metadata.rate, settings_.metadata.change_rate);
  constexpr double batching_span = 0.01037;  // as a fraction of one service time
  if (arrivals_.empty())
    engine_.at(engine_.now() + Seconds(batching_span / fastest.value()),
               Callback::to<&Metadata::enqueue_arrivals>(this));
  Latch answer;
  arrivals_.push_back({client, file, action, objects, times, engine_.now(), answer.hold()});
  co_await answer;
}

void Metadata::enqueue_arrivals() {
  std::ranges::stable_sort(arrivals_, {}, [](const Request& request) { return request.client.rank; });
  for (const auto& request : arrivals_) engine_.at(enqueue_request(request), request.done);
  arrivals_.clear();
}

// The directories of the ranks are assigned to the servers in turn.
std::size_t Metadata::server_of(const Client& client, const File& file) const {
  const auto& files = *file.set;
  const auto servers = busy_until_.size();
  if (servers == 1 || settings_.kind.directories == DirectoryPolicy::spread ||
      files.directory == FileSet::Directory::striped)
    return (file.first + file.place) % servers;
  if (files.directory == FileSet::Directory::own) return (file.first + client.rank) % servers;
  const std::string_view path = file.index < std::ssize(files.paths) ? files.paths[file.index] : files.name;
  const auto slash = path.rfind('/');
  return key_of(hash_of(slash == std::string_view::npos ? path : path.substr(0, slash)), client.jobs_before) %
         servers;
}

// Queues the request, and returns the time at which its answer arrives.
Seconds Metadata::enqueue_request(const Request& request) {
  const auto& [client, file, action, objects, times, arrived, done] = request;
  const auto& settings = settings_.metadata;
  const bool changes = action == FileAction::create || action == FileAction::remove;
  const Frequency rate = changes ? settings.change_rate : settings.rate;
  const Seconds service(times / rate.value() / settings_.targets.free_share);
  const Seconds for_objects =
      action == FileAction::close ? Seconds() : settings.per_object * (objects - 1) * times;
  const auto server = server_of(client, file);
  if (changes) objects_.add(server, for_objects);
  (rate == settings.rate ? load_ : changes_).add(server, service);
  waits_.add(client.thread, client.rank, engine_.now(), settings.latency * times);
  Seconds served = busy_until_[server] =
      std::max(busy_until_[server], arrived) + service + (changes ? for_objects : Seconds());
  if (auto* timeline = engine_.timeline())
    timeline->add_load(load_.resource(), server, served - service, served, service);

  if (changes && settings.directory_rate && file.set->directory != FileSet::Directory::own) {
    auto& directory =
        shared_.try_emplace(key_of(file.first, client.jobs_before), Directory{shared_.size()}).first->second;
    const Seconds turn(times / settings.directory_rate->value());
    directories_.add(directory.number, turn);
    directory.busy_until = std::max(directory.busy_until, arrived) + turn;
    served = std::max(served, directory.busy_until);
  }
  return served + settings.latency * times + (changes ? Seconds() : for_objects);
}

}  // namespace forerun::model
