// Sequences of operations that all ranks of a pipeline stage share. Each rank fills in its own communicators.
#pragma once

#include "ops/operation.hpp"
#include "workload/transformer/groups.hpp"

namespace forerun::workload::transformer {

// How an operation changes with the number of tokens that the router sends to each rank.
enum class Routing : std::uint8_t { none, kernel, dispatch, combine };

struct Call {
  // The peer of a message is a distance in the group, which wraps around.
  Operation::Action action;
  Group group = Group::world;
  Routing routing = Routing::none;
};

using Block = std::vector<Call>;

// Communication that overlaps with kernels has a stream for each purpose.
enum class Side : std::uint8_t {
  tensor = compute_stream + 1,
  context,
  data,
  send_forward,
  receive_forward,
  send_backward,
  receive_backward,
};

// Appends to a block. A call within a group of one is left out.
class BlockWriter {
 public:
  BlockWriter(const Setup& setup, Block& block) : setup_(setup), block_(block) {}

  void add(const Operation::Action& action) { block_.push_back({action}); }
  void kernel(const KernelShape& shape, Precision precision, Routing routing = Routing::none);
  void elementwise(Bytes traffic, Routing routing = Routing::none);
  void host(Seconds time);
  // The host waits for the kernels that it has launched, as it does to read a value from the GPU.
  void synchronise();

  // The kernels after this collective wait for it.
  void collective(CollectiveKind kind, Group group, Bytes bytes, Routing routing = Routing::none);

  // These calls start after the kernels so far, and run beside later ones until `join`.
  void start_collective(Side side, CollectiveKind kind, Group group, Bytes bytes);
  void start_message(Side side, Group group, Bytes bytes, int distance, bool sends);
  void start_ring_shift(Side side, Group group, Bytes bytes);
  // Later kernels wait for the calls that the stream has so far.
  void join(Side side);

 private:
  void fork(Side side);

  const Setup& setup_;
  Block& block_;
};

}  // namespace forerun::workload::transformer
