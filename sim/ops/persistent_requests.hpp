// The persistent sends and receives of one thread, which each MPI_Start posts again.
#pragma once

#include <map>
#include <set>

#include "ops/operation.hpp"

namespace forerun::inline ops {

class PersistentRequests {
 public:
  // Several messages may share a label. Once the label has been started, a new message replaces them all.
  template <class Message>
  void define(Message message, const Location& where = {}) {
    if (started_.erase(message.request) > 0) free(message.request);
    message.persistent = false;
    messages_.emplace(message.request, Entry{message, where});
  }

  void free(Label request) { messages_.erase(request); }

  // Calls `post(message, where)` for each message of the label. Returns false if the label has none.
  bool start(Label request, const auto& post) {
    started_.insert(request);
    for (auto [entry, end] = messages_.equal_range(request); entry != end; ++entry) {
      const Entry& defined = entry->second;
      std::visit([&](const auto& message) { post(message, defined.where); }, defined.message);
    }
    return messages_.contains(request);
  }

 private:
  struct Entry {
    std::variant<op::Send, op::Receive> message;
    Location where;
  };

  std::multimap<Label, Entry> messages_;
  std::set<Label> started_;
};

}  // namespace forerun::inline ops
