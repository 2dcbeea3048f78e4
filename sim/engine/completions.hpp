// Which of a thread's open requests are done, in the order of their times. With it, a test or a wait for any
// request need not look at all the others.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "model/mpi/request.hpp"

namespace forerun::engine {

class Completions final : public model::Waiter {
 public:
  using Position = std::uint32_t;  // of a request among the thread's open ones

  // The requests under one label, or all of them.
  struct Group {
    std::size_t open = 0;
    std::set<std::pair<Seconds, Position>> done;  // the time may still be ahead
  };

  // `listener` hears of every completion.
  explicit Completions(std::function<void(Label, const model::Request&)> listener)
      : listener_(std::move(listener)) {}
  Completions(const Completions&) = delete;
  Completions& operator=(const Completions&) = delete;

  void add(model::Request& request, Label label, Position at);
  void remove(model::Request& request);

  // Those of the labels that have open requests, or that of all requests if there are no labels.
  std::vector<const Group*> groups(std::span<const Label> labels) const;

  void request_done(model::Request& request) override;

 private:
  struct Place {
    Label label;
    Position at;
  };

  void add_done(const model::Request& request, Place place);

  std::function<void(Label, const model::Request&)> listener_;
  std::unordered_map<const model::Request*, Place> places_;
  std::map<Label, Group> by_label_;
  Group all_;
};

}  // namespace forerun::engine
