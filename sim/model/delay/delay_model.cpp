#include "model/delay/delay_model.hpp"

#include "model/mpi/library.hpp"

namespace forerun::model {

const ModelType DelayModel::type{};

DelayModel::DelayModel(JobContext& job) : poll_time_(job.machine.get<MpiLibrary>().protocol().poll_time) {}

bool DelayModel::run(Thread& thread, const op::Delay& delay) {
  const bool is_call = delay.category == Category::communication || delay.category == Category::io;
  (is_call ? unmodelled_ : sleeps_).add(thread.index(), thread.rank(), thread.clock(), delay.time);
  const Seconds polling = poll_time_ * static_cast<double>(delay.failed_polls);
  polls_.add(thread.index(), thread.rank(), thread.clock(), polling);
  return thread.sleep_until(thread.clock() + delay.time + polling, delay.category);
}

void DelayModel::add_bottlenecks(Bottlenecks& bottlenecks) const {
  for (const auto* time : {&sleeps_, &unmodelled_, &polls_}) bottlenecks.push_back(time->bottleneck());
}

}  // namespace forerun::model
