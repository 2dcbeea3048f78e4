// An example of a new model: each node has one compression accelerator, which its ranks share.
#pragma once

#include "model/job_context.hpp"

namespace forerun::model {

class CompressionModel final : public Model {
 public:
  static constexpr Parameter<Bandwidth> rate{"rate", "1 GB/s", "Input bytes per second of one accelerator",
                                             positive};
  static inline const Schema schema{
      "compression", "platform.compression", "A compression accelerator in each node", {rate}};
  static inline const ModelType type{.platform_schemas = {&schema}};

  static constexpr Statistic compressed{.name = "compression.bytes",
                                        .unit = Statistic::Unit::bytes,
                                        .is_counter = true,
                                        .column = "compressed_bytes",
                                        .title = "Compressed data"};

  explicit CompressionModel(JobContext& job)
      : job_(job),
        rate_(job.machine.platform.top().child("compression").get(rate)),
        accelerators_(job.engine.links().add_family(
            "compression accelerators",
            {"platform.compression.rate", "compression", "the busiest accelerator takes " + to_string(rate_),
             set_option("platform.compression.rate", rate_ * 2)})) {}

  bool run(Thread& thread, const op::Compress& call) {
    bytes_ += call.bytes * thread.weight();
    Route route;
    route.add(accelerators_.at(job_.placement.node_of(thread.rank()), rate_));
    job_.transfer(thread.clock(), route, call.bytes, thread.wake(Category::compute));
    return false;
  }

  void add_statistics(Statistics& statistics) const override { statistics.add(compressed, bytes_.value()); }

 private:
  JobContext& job_;
  Bandwidth rate_;
  Links::Family& accelerators_;  // As links, they report their own bottleneck.
  Bytes bytes_;
};

}  // namespace forerun::model
