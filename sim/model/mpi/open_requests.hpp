// The requests that one thread has posted and not yet waited for, by label, and the thread's current wait.
#pragma once

#include <vector>

#include "core/containers/match_queue.hpp"
#include "model/mpi/completions.hpp"
#include "model/mpi/messaging.hpp"

namespace forerun::model {

class OpenRequests final : public Waiter {
 public:
  OpenRequests(Messaging& messaging, Thread& thread) : messaging_(messaging), thread_(thread) {}

  std::size_t size() const { return open_.size(); }

  void add(Label label, Request& request);
  void cancel(Label label);
  void free(Label label);

  // Removes a request, which the caller must then wait for and release. Returns null if the label has none.
  Request* hand_over(Label label);

  // Whether some requests are open, but the wait names none of them.
  bool names_no_open_request(const op::Wait& wait);

  // Waits or tests, and sets the thread's outcome. Returns false if the thread has to block.
  bool wait(const op::Wait& wait);

  // These fetch the data of the thread, for the end of a wait, and its list of requests; see
  // core/prefetch.hpp.
  bool prefetch(int stage) const { return thread_.wake_callback().prefetch(stage - 1); }
  void prefetch_requests() const { open_.prefetch(); }

  // Returns the requests among which a blocked MPI_Waitany or MPI_Waitsome chooses.
  std::vector<const Request*> candidates() const;

 private:
  struct Entry {
    Label label = 0;
    Request* request = nullptr;

    explicit operator bool() const { return request != nullptr; }
    std::array<Label, 1> keys() const { return {label}; }
  };

  using Position = MatchQueue<Entry>::Position;
  static constexpr Position none = MatchQueue<Entry>::none;

  // The state of a test, or of a wait for any or some requests.
  struct Selection {
    explicit Selection(OpenRequests& owner);

    Completions completions;
    std::vector<Label> labels;  // sorted; empty for all requests
    bool is_under_way = false;
  };

  bool begin_wait(const op::Wait& wait);
  void end_wait();
  void wake_at(Seconds time) { engine().at(time, Callback::to<&OpenRequests::resume>(this)); }
  void resume();
  Request& take(Position position);
  void index_completions();
  bool is_selected(Label label) const;
  Seconds select(const op::Wait& wait);
  std::vector<Position> selected_positions();
  void take_each(const op::Wait& wait, const auto& visit);
  void await_all(const op::Wait& wait);
  void request_done(Request& request) override;
  void account_for(Request& request);
  void complete_selected();
  FlowEngine& engine() const { return messaging_.engine(); }

  Messaging& messaging_;
  Thread& thread_;
  MatchQueue<Entry> open_;

  // A wait for all requests releases each one as it completes, so most threads never need a selection.
  std::unique_ptr<Selection> selection_;
  op::Wait::Mode wait_mode_ = op::Wait::Mode::all;
  bool is_last_local_ = false;
  int missing_ = 0;  // the completions that the wait still needs
  Seconds began_;
  Seconds last_done_;  // the latest completion of the wait's requests; negative before the first
  Seconds last_latency_;
};

}  // namespace forerun::model
