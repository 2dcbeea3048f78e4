// The benchmark's kernels. Their operands come as arguments, so that the compiler cannot work out the
// results.
#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include <cstddef>

constexpr int block_threads = 256;
constexpr int chains = 8;  // the number of independent sums; chain n starts at n
constexpr int tile = 16;

__global__ void do_nothing() {}

__global__ void hold_stream(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void increment(const uint4* __restrict__ in, uint4* __restrict__ out, std::size_t count) {
  const std::size_t pos = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (pos >= count) return;
  const uint4 value = in[pos];
  out[pos] = make_uint4(value.x + 1, value.y + 1, value.z + 1, value.w + 1);
}

// Each round adds 1 to each chain.
template <class Real>
__device__ void multiply_and_add(float* out, int rounds, Real one) {
  Real sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = chain;
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    for (Real& sum : sums) sum = fma(sum, one, one);
  }
  Real total = 0;
  for (const Real sum : sums) total += sum;
  out[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<float>(total);
}

// Each round adds `Depth` to every element of each chain's tile.
template <class Element, int Depth, class Stored>
__device__ void multiply_tiles(float* out, int rounds, Stored one) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, tile, tile, Depth, Element, row_major> left;
  fragment<matrix_b, tile, tile, Depth, Element, col_major> right;
  fragment<accumulator, tile, tile, Depth, float> sums[chains];
  fill_fragment(left, one);
  fill_fragment(right, one);
  for (int chain = 0; chain < chains; ++chain) fill_fragment(sums[chain], static_cast<float>(chain));
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (auto& sum : sums) mma_sync(sum, left, right, sum);
  }
  // Every element is summed, because the compiler would drop the instructions behind unused elements.
  float total = 0;
#pragma unroll
  for (const auto& sum : sums) {
    float of_tile = 0;
    for (int i = 0; i < sum.num_elements; ++i) of_tile += sum.x[i];
    total += of_tile / sum.num_elements;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

__global__ void compute_fp64(float* out, int rounds, float one) {
  multiply_and_add<double>(out, rounds, one);
}

__global__ void compute_fp32(float* out, int rounds, float one) {
  multiply_and_add<float>(out, rounds, one);
}

__global__ void compute_tf32([[maybe_unused]] float* out, [[maybe_unused]] int rounds,
                             [[maybe_unused]] float one) {
#if __CUDA_ARCH__ >= 800
  multiply_tiles<nvcuda::wmma::precision::tf32, 8>(out, rounds, nvcuda::wmma::__float_to_tf32(one));
#endif
}

__global__ void compute_fp16(float* out, int rounds, float one) {
  multiply_tiles<half, 16>(out, rounds, __float2half(one));
}
