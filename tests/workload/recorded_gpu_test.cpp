// These tests build recordings of GPU work record by record, with times in microseconds. The replay drops
// 40% of the first 10 us of a call as the cost of tracing, so a launch of 10 us takes 6 us.
#include "support/gpus.hpp"
#include "traces/native/format/encoder.hpp"
#include "traces/native/format/gpu_records.hpp"

namespace forerun::test {
namespace {

using namespace traces::native;

constexpr Field began = 1000;

class Calls {
 public:
  Calls() {
    encoder_.add({Kind::process, std::array<Field, 7>{1, 0, 10 * began, none, 0, none, 0}, "host"});
    encoder_.add({Kind::fact, {}, "cupti=1"});
  }

  // Adds a call that directly follows the previous call.
  Calls& call(Field length, Kind kind, const std::vector<Field>& fields) {
    encoder_.add({kind, fields, {}, 0, Timing{.call = Ticks(10 * length)}});
    return *this;
  }

  Calls& launch(Field length, Field stream, Field start, Field end, Work work = Work::kernel,
                Launch what = Launch::kernel) {
    define(Kind::gpu_activity, {++correlation_, static_cast<Field>(work), 0, stream, 1000 * (began + start),
                                1000 * (end - start), work == Work::kernel ? 0 : 1000, 0, 0});
    return call(length, Kind::gpu_launch, {static_cast<Field>(what), none, correlation_});
  }

  Calls& sync(Field length, Sync action, Field stream = 0, Field event = 0) {
    return call(length, Kind::gpu_sync, {static_cast<Field>(action), stream, event});
  }

  Calls& define(Kind kind, const std::vector<Field>& fields) {
    encoder_.add({kind, fields});
    return *this;
  }

  // Replays the calls on a GPU that is `speed` times as fast as the recorded GPU.
  Output replay(double speed) {
    if (block_.empty()) block_ = call(0, Kind::end, {1}).encoder_.seal();
    const Sandbox box;
    box.write("t.trace/one.part", block_);
    box.write("p.yaml", gpu_platform());
    box.write("w.yaml", fmt::format("trace: t.trace\nrecorded_on: {{ gpu: {{ speed: {} GFLOP/s, memory: {{ "
                                    "bandwidth: {} GB/s }} }} }}\n",
                                    1000 / speed, 100 / speed));
    return box.forerun("run p.yaml w.yaml --json");
  }

  double microseconds(double speed = 1) { return replay(speed).time() * 1e6; }

 private:
  Encoder encoder_{1};
  Field correlation_ = 0;
  std::string block_;
};

TEST_CASE(
    "a recorded wait for the GPU follows the GPU's speed, and the time after the GPU's end stays fixed") {
  Calls calls;
  calls.launch(10, 7, 10, 1010).sync(1005, Sync::for_stream, 7);
  CHECK(calls.microseconds() == about(6 + 1000 + 3));
  CHECK(calls.microseconds(2) == about(6 + 500 + 3));
  CHECK(calls.microseconds(0.5) == about(6 + 2000 + 3));
}

TEST_CASE("recorded streams overlap, unless an event or the default stream orders them") {
  CHECK(
      Calls().launch(10, 7, 10, 1010).launch(10, 8, 20, 1020).sync(1000, Sync::for_device).microseconds(2) ==
      about(6 + 6 + 500));
  Calls by_event;
  by_event.launch(10, 7, 10, 1010).sync(0, Sync::record, 7, 99).sync(0, Sync::follow, 8, 99);
  CHECK(by_event.launch(10, 8, 1010, 2010).sync(1990, Sync::for_device).microseconds(2) == about(6 + 1000));
  Calls by_default;
  by_default.define(Kind::gpu_stream, {7, 1}).define(Kind::gpu_stream, {8, 0});
  by_default.launch(10, 8, 10, 1010).launch(10, 7, 1010, 2010).launch(10, 8, 2010, 3010);
  CHECK(by_default.sync(2980, Sync::for_stream, 8).microseconds(2) == about(6 + 1500));
}

TEST_CASE("a recorded launch or copy that waited for its stream does so in the replay") {
  Calls copy;
  copy.launch(10, 7, 10, 1010).launch(1100, 7, 1010, 1110, Work::to_host, Launch::blocking_copy);
  CHECK(copy.launch(10, 8, 1120, 1220).microseconds(2) == about(6 + 500 + 100 + 6 + 50));
  Calls full_queue;
  full_queue.launch(10, 7, 10, 1010).launch(900, 7, 1010, 2010);
  CHECK(full_queue.microseconds(10) == about(6 + 200));
}

TEST_CASE("a record of a GPU that is out of range is refused") {
  check_refused(Calls().call(1, Kind::gpu_launch, {9, none}).replay(1), {"one.part", "out of range"});
}

}  // namespace
}  // namespace forerun::test
