#include "model/gpu/gpu_software.hpp"

namespace forerun::model {
namespace {

namespace software_key {
constexpr Range speeds{0.01, 100};
constexpr Parameter<Seconds> kernel_launch{
    "gpu_software.launch.kernel", no_default,
    "Host time that the framework adds to each kernel or copy in a stream; 0 by default", Range{0, 1}};
constexpr Parameter<Seconds> nccl_launch{
    "gpu_software.launch.nccl", no_default,
    "Host time that the framework adds to each NCCL call; that of a kernel by default", Range{0, 1}};
constexpr Parameter<double> gemm{
    "gpu_software.speed.gemm", no_default,
    "Speed of matrix products of 16 or more bits, relative to the GPU's model; 1 by default", speeds};
constexpr Parameter<double> fp8_gemm{
    "gpu_software.speed.fp8_gemm", no_default,
    "Speed of matrix products in fp8 or fp4, relative to the GPU's model; 1 by default", speeds};
constexpr Parameter<double> attention{"gpu_software.speed.attention", no_default,
                                      "Speed of attention, relative to the GPU's model; 1 by default",
                                      speeds};
constexpr Parameter<double> blackwell{
    "gpu_software.speed.on_blackwell", no_default,
    "Further factor on the speed of products and attention on Blackwell GPUs; 1 by default", speeds};
constexpr Parameter<std::string> attention_for{
    "gpu_software.attention_for", no_default,
    "GPU that the attention kernels were written for: each by default, or ampere as FlashAttention-2 was",
    "each ampere"};
}  // namespace software_key

// Kernels that were written for Ampere use none of the later asynchronous instructions. On Hopper,
// FlashAttention-3 is 1.5 to 2 times as fast as FlashAttention-2 (Shah et al., 2024). Blackwell's factor is
// an estimate: such kernels gain little from it, while its own kernels are twice as fast as Hopper's.
double slowdown_of_ampere_kernels(GpuDatasheet::Generation generation) {
  if (generation == GpuDatasheet::Generation::hopper) return 1.75;
  return generation == GpuDatasheet::Generation::blackwell ? 3 : 1;
}

}  // namespace

double GpuSoftware::slowdown(const op::Kernel& kernel, const GpuDatasheet& gpu) const {
  if (!kernel.shape.is_known() || kernel.is_recorded || kernel.time > Seconds()) return 1;
  const double on_gpu = gpu.generation == GpuDatasheet::Generation::blackwell ? 1 / blackwell_speed : 1;
  if (kernel.shape.is_attention())
    return on_gpu * (has_ampere_attention ? slowdown_of_ampere_kernels(gpu.generation) : 1) / attention_speed;
  const bool is_narrow =
      gpu.rated(kernel.precision) == Precision::fp8 || gpu.rated(kernel.precision) == Precision::fp4;
  return on_gpu / (is_narrow ? fp8_gemm_speed : gemm_speed);
}

GpuSoftware read_gpu_software(const Section& section) {
  namespace key = software_key;
  const Seconds kernel_launch = section.get_if_given(key::kernel_launch).value_or(Seconds());
  return {kernel_launch,
          section.get_if_given(key::nccl_launch).value_or(kernel_launch),
          section.get_if_given(key::gemm).value_or(1),
          section.get_if_given(key::fp8_gemm).value_or(1),
          section.get_if_given(key::attention).value_or(1),
          section.get_if_given(key::blackwell).value_or(1),
          section.get_if_given(key::attention_for) == "ampere"};
}

std::vector<Declaration> gpu_software_parameters() {
  using namespace software_key;
  return {kernel_launch, nccl_launch, gemm, fp8_gemm, attention, blackwell, attention_for};
}

}  // namespace forerun::model
