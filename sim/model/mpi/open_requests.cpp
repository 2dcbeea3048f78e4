#include "model/mpi/open_requests.hpp"

#include <algorithm>

namespace forerun::model {
namespace {

using Mode = op::Wait::Mode;

constexpr auto any = [](auto /*position*/) { return true; };
constexpr Seconds no_completion{-1};

bool finds_message(const Request& request) {
  return request.kind == Request::Kind::receive || request.kind == Request::Kind::probe;
}

}  // namespace

OpenRequests::Selection::Selection(OpenRequests& owner)
    : completions([this, &owner](Label label, const Request& request) {
        if (!is_under_way || owner.missing_ == 0 || !owner.is_selected(label)) return;
        owner.missing_ = 0;
        owner.wake_at(request.done_at);
      }) {}

void OpenRequests::add(Label label, Request& request) {
  request.where = thread_.where();
  const bool positions_change = selection_ && open_.next_push_compacts();
  const Position position = open_.push({label, &request});
  if (positions_change) return index_completions();
  if (selection_) selection_->completions.add(request, label, position);
}

Request& OpenRequests::take(Position position) {
  Request& request = *open_.take(position).request;
  if (!selection_) return request;
  selection_->completions.remove(request);
  if (open_.empty()) selection_.reset();
  return request;
}

void OpenRequests::index_completions() {
  selection_ = std::make_unique<Selection>(*this);
  open_.find([&](Position position) {
    selection_->completions.add(*open_[position].request, open_[position].label, position);
    return false;
  });
}

bool OpenRequests::is_selected(Label label) const {
  return selection_->labels.empty() || std::ranges::binary_search(selection_->labels, label);
}

std::vector<const Request*> OpenRequests::candidates() const {
  std::vector<const Request*> requests;
  if (!selection_ || !selection_->is_under_way) return requests;
  open_.find([&](Position position) {
    if (is_selected(open_[position].label)) requests.push_back(open_[position].request);
    return false;
  });
  return requests;
}

void OpenRequests::cancel(Label label) {
  open_.find(label, [&](Position position) {
    messaging_.cancel(*open_[position].request);
    return false;
  });
}

void OpenRequests::free(Label label) {
  while (Request* request = hand_over(label)) messaging_.release(*request);
}

Request* OpenRequests::hand_over(Label label) {
  const auto first = open_.find(label, any);
  return first == none ? nullptr : &take(first);
}

bool OpenRequests::names_no_open_request(const op::Wait& wait) {
  return !open_.empty() && !wait.requests.empty() &&
         std::ranges::all_of(wait.requests, [&](Label label) { return open_.find(label, any) == none; });
}

bool OpenRequests::wait(const op::Wait& wait) {
  thread_.charge_to(Category::communication);
  if (!begin_wait(wait)) return false;
  end_wait();
  return true;
}

void OpenRequests::resume() {
  end_wait();
  thread_.resume();
}

bool OpenRequests::begin_wait(const op::Wait& wait) {
  wait_mode_ = wait.wait_mode;
  began_ = engine().now();
  last_done_ = no_completion;
  missing_ = 0;

  Seconds ends_at;
  if (wait.blocks && (wait_mode_ == Mode::all || wait_mode_ == Mode::oldest)) {
    await_all(wait);
    ends_at = last_done_;
  } else {
    ends_at = select(wait);
    if (!wait.blocks) return true;
    missing_ = ends_at == Seconds::infinite() ? 1 : 0;
  }
  if (missing_ > 0) return false;
  if (ends_at > began_) wake_at(ends_at);
  return ends_at <= began_;
}

// Returns the earliest known completion time of the named requests, or now if none of them is open.
Seconds OpenRequests::select(const op::Wait& wait) {
  if (open_.empty()) return began_;
  if (!selection_) index_completions();
  auto& [completions, labels, is_under_way] = *selection_;
  labels.assign(wait.requests.begin(), wait.requests.end());
  if (wait_mode_ == Mode::oldest && !labels.empty()) {
    const auto first =
        std::ranges::find_if(labels, [&](Label label) { return open_.find(label, any) != none; });
    if (first != labels.end()) labels = {*first};
  }
  std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  const auto groups = completions.groups(labels);
  is_under_way = !groups.empty();
  Seconds first = is_under_way ? Seconds::infinite() : began_;
  for (const auto* group : groups) {
    if (!group->done.empty()) first = std::min(first, group->done.begin()->first);
  }
  return first;
}

void OpenRequests::take_each(const op::Wait& wait, const auto& visit) {
  while (wait.requests.empty() && !open_.empty()) {
    visit(take(open_.find(any)));
    if (wait_mode_ == Mode::oldest) return;
  }
  for (const Label label : wait.requests) {
    for (auto i = open_.find(label, any); i != none; i = open_.find(label, any)) {
      visit(take(i));
      if (wait_mode_ == Mode::oldest) return;
    }
  }
}

// The receive that was posted last determines the outcome, whenever it completes.
void OpenRequests::await_all(const op::Wait& wait) {
  for (const Entry& entry : open_.front_slots()) prefetch_object(entry.request);
  for (const Entry& entry : open_.front_slots()) {
    if (entry && !entry.request->is_done) prefetch_object(entry.request->message);
  }
  Request* last_receive = nullptr;
  const auto await = [&](Request& request) {
    if (finds_message(request)) {
      if (last_receive != nullptr) {
        last_receive->sets_outcome = false;
        messaging_.detach(*last_receive);
      }
      last_receive = request.is_done ? nullptr : &request;
      request.sets_outcome = true;
    }
    if (request.is_done) return account_for(request);
    request.waiter = this;
    ++missing_;
    if (&request != last_receive) messaging_.detach(request);
  };
  take_each(wait, await);
  if (last_receive != nullptr) messaging_.detach(*last_receive);
}

void OpenRequests::request_done(Request& request) {
  account_for(request);
  if (--missing_ == 0) wake_at(last_done_);
}

void OpenRequests::account_for(Request& request) {
  if (request.done_at > last_done_) {
    last_done_ = request.done_at;
    last_latency_ = Seconds(request.latency);
    is_last_local_ = request.latency > 0 && messaging_.is_local(request.envelope);
  }
  if (request.sets_outcome)
    thread_.outcome = {true, request.envelope.source, request.envelope.tag, Bytes(request.bytes)};
  messaging_.release(request);
}

void OpenRequests::end_wait() {
  thread_.outcome.done = true;
  if (selection_ && std::exchange(selection_->is_under_way, false)) complete_selected();
  if (last_done_ > no_completion)
    messaging_.count_wait(thread_.rank(), std::min(engine().now() - began_, last_latency_), is_last_local_);
}

// Returns the requests that the selection completes now, oldest first. If two complete together, `any` takes
// the older.
std::vector<OpenRequests::Position> OpenRequests::selected_positions() {
  const auto& labels = selection_->labels;
  if (wait_mode_ == Mode::oldest) {
    const Position position = labels.empty() ? open_.find(any) : open_.find(labels.front(), any);
    const Request& request = *open_[position].request;
    return request.is_done && engine().has_reached(request.done_at) ? std::vector{position}
                                                                    : std::vector<Position>();
  }
  const auto groups = selection_->completions.groups(labels);
  const auto is_complete = [&](const Completions::Group* group) {
    return group->done.size() == group->open && engine().has_reached(group->done.rbegin()->first);
  };
  if (wait_mode_ == Mode::all && !std::ranges::all_of(groups, is_complete)) return {};
  std::vector<std::pair<Seconds, Position>> done;
  for (const auto* group : groups) {
    for (const auto& completion : group->done) {
      if (!engine().has_reached(completion.first)) break;
      done.push_back(completion);
      if (wait_mode_ == Mode::any) break;
    }
  }
  if (wait_mode_ == Mode::any && !done.empty()) return {std::ranges::min(done).second};
  std::vector<Position> positions;
  positions.reserve(done.size());
  for (const auto& [time, position] : done) positions.push_back(position);
  std::ranges::sort(positions);
  return positions;
}

void OpenRequests::complete_selected() {
  const auto positions = selected_positions();
  thread_.outcome.done = !positions.empty();
  for (const Position position : positions) {
    Request& request = take(position);
    request.sets_outcome = finds_message(request);
    account_for(request);
  }
}

}  // namespace forerun::model
