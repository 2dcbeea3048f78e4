#include "workload/transformer/linear.hpp"

#include <cmath>

namespace forerun::workload::transformer {

Linear::Linear(const Setup& setup, const Matrix& matrix, int sequences, Precision precision)
    : setup_(setup),
      split_(setup.tensor > 1 ? matrix.split : Matrix::Split::none),
      precision_(precision),
      rows_(split_ == Matrix::Split::none ? setup.own_tokens(sequences) : setup.tokens(sequences)),
      inputs_(split_ == Matrix::Split::rows ? divide_up(matrix.inputs, setup.tensor) : matrix.inputs),
      outputs_(split_ == Matrix::Split::columns ? divide_up(matrix.outputs, setup.tensor) : matrix.outputs),
      exchanged_(1.0 * rows_ * (split_ == Matrix::Split::rows ? outputs_ : inputs_)) {}

Linear Linear::of_experts(const Setup& setup, const Matrix& matrix, int sequences) {
  Linear linear(setup, setup.expert > 1 ? Matrix{matrix.inputs, matrix.outputs} : matrix, sequences,
                setup.precision);
  linear.batch_ = setup.model.experts.count / setup.expert;
  linear.rows_ = static_cast<int>(std::ceil(setup.routed_tokens(sequences) / linear.batch_));
  linear.routing_ = Routing::kernel;
  return linear;
}

// A product's first dimension grows with the routed tokens. For a weight's gradient that has the same flops
// as a longer sum.
void Linear::product(BlockWriter& out, int m, int n, int k) const {
  out.kernel({.kind = KernelShape::Kind::gemm, .batch = batch_, .m = m, .n = n, .k = k}, precision_,
             routing_);
}

CollectiveKind Linear::reduction() const {
  return setup_.is_sequence_parallel() ? CollectiveKind::reduce_scatter : CollectiveKind::allreduce;
}

bool Linear::overlaps_all() const {
  return setup_.framework.tensor_overlap == Framework::TensorOverlap::all && setup_.is_sequence_parallel();
}

// Activations are gathered in the precision of the product.
void Linear::gather_and_multiply(BlockWriter& out, int n, int k, bool overlaps) const {
  const Bytes bytes(setup_.is_sequence_parallel() ? exchanged_ * bytes_per_element(precision_) : 0);
  overlaps = overlaps && bytes > Bytes();
  overlaps ? out.start_collective(Side::tensor, CollectiveKind::allgather, Group::tensor, bytes)
           : out.collective(CollectiveKind::allgather, Group::tensor, bytes);
  product(out, rows_, n, k);
  if (overlaps) out.join(Side::tensor);
}

// Transformer Engine cuts a row-parallel product into four parts, and reduces each while it computes the
// next.
void Linear::forward(BlockWriter& out) const {
  constexpr double parts = 4;
  if (split_ == Matrix::Split::columns) return gather_and_multiply(out, outputs_, inputs_, overlaps_all());
  const Bytes bytes(split_ == Matrix::Split::rows ? 2 * exchanged_ : 0);
  const Bytes hidden = overlaps_all() ? bytes * (1 - 1 / parts) : Bytes();
  out.start_collective(Side::tensor, reduction(), Group::tensor, hidden);
  product(out, rows_, outputs_, inputs_);
  if (hidden > Bytes()) out.join(Side::tensor);
  out.collective(reduction(), Group::tensor, bytes - hidden);
}

// A column-parallel layer gathers its input again beside the input's gradient, and reduces that gradient
// beside the weight's.
void Linear::backward(BlockWriter& out) const {
  const bool overlaps = setup_.framework.tensor_overlap != Framework::TensorOverlap::none;
  split_ == Matrix::Split::none
      ? product(out, rows_, inputs_, outputs_)
      : gather_and_multiply(out, inputs_, outputs_,
                            split_ == Matrix::Split::columns ? overlaps : overlaps_all());
  if (split_ != Matrix::Split::columns) return weight_gradient(out);
  const Bytes bytes(2 * exchanged_);
  overlaps ? out.start_collective(Side::tensor, reduction(), Group::tensor, bytes)
           : out.collective(reduction(), Group::tensor, bytes);
  weight_gradient(out);
  if (overlaps) out.join(Side::tensor);
}

void Linear::weight_gradient(BlockWriter& out) const {
  product(out, std::min(inputs_, outputs_), std::max(inputs_, outputs_), rows_);
  // Sharded gradients are accumulated after their reduction.
  if (!setup_.framework.fuses_accumulation && setup_.zero < 2)
    out.elementwise((Bytes(2) + setup_.gradient_element() * 2) * (1.0 * batch_ * inputs_ * outputs_));
}

}  // namespace forerun::workload::transformer
