// Indexes a thread's completed requests by their completion times, so that a test or a wait for any request
// does not scan all open requests.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "model/mpi/request.hpp"

namespace forerun::model {

class Completions final : public Waiter {
 public:
  using Position = std::uint32_t;  // the index of a request among the thread's open requests

  // The requests with one label, or all requests.
  struct Group {
    std::size_t open = 0;
    std::set<std::pair<Seconds, Position>> done;  // A completion time may lie in the future.
  };

  // `listener` is called for every completion.
  explicit Completions(std::function<void(Label, const Request&)> listener)
      : listener_(std::move(listener)) {}
  Completions(const Completions&) = delete;
  Completions& operator=(const Completions&) = delete;

  void add(Request& request, Label label, Position position);
  void remove(Request& request);

  // Returns the groups of the labels that have open requests. Without labels, it returns the group of all
  // requests.
  std::vector<const Group*> groups(std::span<const Label> labels) const;

  void request_done(Request& request) override;

 private:
  struct Place {
    Label label;
    Position position;
  };

  void add_done(const Request& request, Place place);

  std::function<void(Label, const Request&)> listener_;
  std::unordered_map<const Request*, Place> places_;
  std::map<Label, Group> by_label_;
  Group all_;
};

}  // namespace forerun::model
