// The products of one weight matrix, with the communication of tensor parallelism around them.
#pragma once

#include "workload/transformer/block.hpp"

namespace forerun::workload::transformer {

class Linear {
 public:
  Linear(const Setup& setup, const Matrix& matrix, int sequences, Precision precision);
  // The same matrix of each of the rank's experts.
  static Linear of_experts(const Setup& setup, const Matrix& matrix, int sequences);

  void forward(BlockWriter& out) const;
  void backward(BlockWriter& out) const;

 private:
  void product(BlockWriter& out, int m, int n, int k) const;
  void gather_and_multiply(BlockWriter& out, int n, int k, bool overlaps) const;
  void weight_gradient(BlockWriter& out) const;
  CollectiveKind reduction() const;
  bool overlaps_all() const;

  const Setup& setup_;
  Matrix::Split split_;
  Precision precision_;
  int rows_;  // the tokens of each product
  int inputs_;
  int outputs_;
  int batch_ = 1;
  Routing routing_ = Routing::none;
  double exchanged_;  // the elements of the undivided side, which the ranks gather or reduce
};

}  // namespace forerun::workload::transformer
