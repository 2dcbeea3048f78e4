// The metadata servers. A call queues at its server, and then takes a fixed round trip. Creates and removes
// may be slower than other calls, and those in a shared directory also queue at the directory's lock.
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
  Task ask(Client client, File file, FileAction action, double times = 1);

  void add_bottlenecks(Bottlenecks& bottlenecks) const {
    for (const auto* time : {&load_, &changes_, &directories_}) bottlenecks.push_back(time->bottleneck());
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
    double times;
    Seconds arrived;
    Callback done;
  };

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
  ThreadBusyTime waits_;
};

}  // namespace forerun::model
