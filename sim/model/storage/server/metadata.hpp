// Metadata calls queue at their server, and then cross the network. Creates and removes may be slower than
// the rest, and those in one directory also queue at its lock.
#pragma once

#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "model/storage/call.hpp"
#include "model/storage/settings.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

class Metadata {
 public:
  Metadata(const StorageSettings& settings, FlowEngine& engine);

  // Of `times` calls in a row.
  Task ask(Client client, File file, FileAction action, double times = 1);

  std::vector<Bottleneck> bottlenecks() const {
    return {load_.bottleneck(), changes_.bottleneck(), directories_.bottleneck(), waits_.bottleneck()};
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

  void book_arrivals();
  Seconds book(const Request& request);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  std::vector<Request> arrivals_;
  std::vector<Seconds> busy_until_;
  std::unordered_map<std::uint64_t, Directory> shared_;
  BusyTime load_;
  BusyTime changes_;
  BusyTime directories_;
  BusyTime waits_;
};

}  // namespace forerun::model
