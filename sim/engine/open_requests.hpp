// The requests that one thread has posted and not yet waited for, by label, and the wait that is under way.
#pragma once

#include <vector>

#include "core/containers/match_queue.hpp"
#include "engine/completions.hpp"
#include "model/mpi/messaging.hpp"

namespace forerun::engine {

class OpenRequests final : public model::Waiter {
 public:
  explicit OpenRequests(model::Messaging& messaging) : messaging_(messaging) {}

  std::size_t size() const { return open_.size(); }

  void add(Label label, model::Request& request, const Location& where);
  void cancel(Label label);
  void free(Label label);

  // Takes one out, for the caller to wait for and release. Null if there is none.
  model::Request* hand_over(Label label);

  // Whether the wait names none of the requests, though some are open.
  bool passes_over_all(const op::Wait& wait);

  // False when the wait has to block. Then `wake` is called once it can end.
  bool begin_wait(const op::Wait& wait, Callback wake);

  // Releases the requests that the wait or test took.
  void end_wait(Rank rank);

  // The requests that a blocked wait for any or some of them chooses among.
  std::vector<const model::Request*> candidates() const;

  Outcome outcome;  // of the latest

 private:
  struct Entry {
    Label label = 0;
    model::Request* request = nullptr;

    explicit operator bool() const { return request != nullptr; }
    std::array<Label, 1> keys() const { return {label}; }
  };

  using Position = MatchQueue<Entry>::Position;
  static constexpr Position none = MatchQueue<Entry>::none;

  // A test, or a wait for any or some.
  struct Selection {
    explicit Selection(OpenRequests& owner);

    Completions completions;
    std::vector<Label> labels;  // sorted; none stands for all
    bool is_under_way = false;
  };

  model::Request& take(Position at);
  void index_completions();
  bool names(Label label) const;
  Seconds select(const op::Wait& wait);
  std::vector<Position> chosen();
  void take_each(const op::Wait& wait, const auto& visit);
  void await_all(const op::Wait& wait);
  void request_done(model::Request& request) override;
  void account_for(model::Request& request);
  void settle_selected();
  FlowEngine& engine() const { return messaging_.engine(); }

  model::Messaging& messaging_;
  MatchQueue<Entry> open_;

  // A wait for all of its requests lets each go as it completes, so most threads never need this.
  std::unique_ptr<Selection> selection_;
  op::Wait::Mode wait_mode_ = op::Wait::Mode::all;
  bool is_last_local_ = false;
  int missing_ = 0;  // completions until the wait can end
  Seconds began_;
  Seconds last_done_;  // of the requests that it has taken; negative before the first
  Seconds last_latency_;
  Callback wake_;
};

}  // namespace forerun::engine
