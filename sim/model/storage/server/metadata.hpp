// The metadata servers. A call queues at the server of its directory or its file, and then takes a fixed
// round trip. Creates and removes may be slower than other calls, and those in a shared directory also queue
// at the directory's lock. Each further stripe object occupies the server in a create or a remove, and delays
// a lookup.
#pragma once

#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "model/storage/call.hpp"
#include "model/storage/settings.hpp"
#include "result/bottleneck.hpp"

namespace forerun::model {

class Metadata {
 public:
  Metadata(const StorageSettings& settings, FlowEngine& engine);

  // The task represents `times` consecutive calls.
  Task ask(Client client, File file, FileAction action, int objects = 1, double times = 1);

  void add_bottlenecks(Bottlenecks& bottlenecks) const {
    for (const auto* time : {&load_, &changes_, &directories_, &objects_})
      bottlenecks.push_back(time->bottleneck());
    bottlenecks.push_back(waits_.bottleneck());
  }

 private:
  struct Directory {
    std::size_t number;
    Seconds busy_until;
  };

  struct Request {
    Client client;
    File file;
    FileAction action;
    int objects;
    double times;
    Seconds arrived;
    Callback done;
  };

  std::size_t server_of(const Client& client, const File& file) const;
  void enqueue_arrivals();
  Seconds enqueue_request(const Request& request);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  std::vector<Request> arrivals_;
  std::vector<Seconds> busy_until_;
  std::unordered_map<std::uint64_t, Directory> shared_;
  BusyTime load_;
  BusyTime changes_;
  BusyTime directories_;
  BusyTime objects_;
  ThreadBusyTime waits_;
};

}  // namespace forerun::model
