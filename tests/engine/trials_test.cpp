// A run simulates a change before it advises it.
#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string one_stripe = storage({"stripe.count=1"});

TEST_CASE("advice comes with the time that the changed run takes") {
  const auto write = steps(1, "write: { file: f, bytes: 8 MB }");
  const auto before = predict(with_storage(1), write, one_stripe);
  CHECK(before.text("/try") == "--set platform.storage.stripe.count=all");
  CHECK(before.number("/tried_time_s") ==
        predict(with_storage(1), write, one_stripe + " " + before.text("/try")).time());
  CHECK(predict(with_storage(1), write, one_stripe + " --no-try").out == has("\"tried_time_s\": null"));
}

TEST_CASE("the advice is the narrowest stripe that is about as fast as the best") {
  const auto write = steps(1, "write: { file: f, bytes: 8 MB }");
  CHECK(predict(with_storage(1), write, one_stripe + storage({"client.rate=200MB/s"})).text("/try") ==
        "--set platform.storage.stripe.count=2");
  // The slowest of four targets is 100 ms late, and that of two 41 ms. One target takes 80 ms for all the
  // data.
  CHECK(predict(with_storage(1), write, storage({"target.jitter=100ms"})).text("/try") ==
        "--set platform.storage.stripe.count=1");
}

TEST_CASE("a change that does not help in its trial is not advised") {
  // Each call is within one stripe, so more stripes do not shorten it.
  const auto write = steps(1, "write: { file: f, bytes: 8 MB, call_size: 1 MB }");
  CHECK(predict(with_storage(1), write, one_stripe + " --no-try").text("/try") == has("stripe.count=all"));
  CHECK(predict(with_storage(1), write, one_stripe).out == has("\"try\": null"));
}

}  // namespace
}  // namespace forerun::test
