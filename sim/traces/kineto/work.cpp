#include "traces/kineto/work.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace forerun::traces::kineto {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

double volume(std::span<const double> extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
}

// A kernel's name is more reliable than its inputs' type, because tensor cores also take single precision.
Precision precision_of(const Activity& kernel) {
  const auto name = lower_case(kernel.name);
  if (mentions(name, {"e4m3", "e5m2", "fp8"})) return Precision::fp8;
  if (mentions(name, {"tf32", "s1688gemm"})) return Precision::tf32;
  if (mentions(name, {"f16", "fp16", "hgemm", "h884", "h1688", "h16816", "flash"})) return Precision::fp16;
  if (mentions(name, {"dgemm", "f64"})) return Precision::fp64;
  return kernel.work.precision;
}

Precision precision_of(const Input& input) {
  const double size = size_of_type(input.type).value();
  return size == 1   ? Precision::fp8
         : size == 2 ? Precision::fp16
         : size == 8 ? Precision::fp64
                     : Precision::fp32;
}

Operation::Action copy_action(const Activity& activity, Seconds time) {
  using To = op::Copy::To;
  if (!mentions(activity.name, {"HtoD", "DtoH"}))
    return op::Kernel{time,
                      {},
                      mentions(activity.name, {"PtoP"}) ? Bytes() : activity.bytes * 2,
                      activity.stream,
                      Precision::unstated,
                      true};
  return op::Copy{activity.bytes,
                  mentions(activity.name, {"HtoD"}) ? To::gpu : To::host,
                  0,
                  activity.stream,
                  mentions(activity.name, {"Pageable"}),
                  std::max(time, Seconds(1e-9))};
}

}  // namespace

Bytes size_of_type(const std::string& type) {
  const auto name = lower_case(type);
  if (mentions(name, {"list", "scalar"})) return {};
  if (mentions(name, {"float8", "char", "byte", "bool"})) return Bytes(1);
  if (mentions(name, {"half", "16", "short"})) return Bytes(2);
  if (mentions(name, {"double", "long", "64"})) return Bytes(8);
  return Bytes(mentions(name, {"float", "int"}) ? 4 : 0);
}

Work estimate_work(const std::string& name, const std::vector<Input>& inputs, Flops reported_flops) {
  Work work{.flops = reported_flops, .is_known = reported_flops > Flops()};
  for (const auto& [type, shape] : inputs) work.memory += size_of_type(type) * volume(shape);
  if (!inputs.empty() && name.ends_with("mm")) work.precision = precision_of(inputs.front());
  const std::size_t first = mentions(name, {"addmm", "baddbmm"}) ? 1 : 0;
  if (inputs.size() < first + 2) return work;
  const auto& left = inputs[first].shape;
  const auto& right = inputs[first + 1].shape;
  if (left.size() < 2 || right.size() < 2) return work;
  if (name.ends_with("mm")) {
    const double products = volume(left) * right.back();
    work.flops = Flops(2 * products);
    work.memory += size_of_type(inputs[first].type) * (products / std::max(left.back(), 1.0));
    work.is_known = true;
  } else if (name.ends_with("attention")) {
    work.flops = Flops(4 * volume(left) * right[right.size() - 2]);
    work.is_known = true;
  }
  return work;
}

Operation::Action to_action(const Activity& activity, Seconds gap) {
  const Seconds time = activity.length() + gap;
  if (activity.kind == Activity::Kind::copy) return copy_action(activity, time);
  op::Kernel kernel{time, {}, activity.bytes, activity.stream, precision_of(activity), true};
  if (const Work& work = activity.work;
      work.is_known || (work.memory > Bytes() &&
                        mentions(activity.name, {"elementwise", "reduce_kernel", "layer_norm", "softmax"}))) {
    kernel.flops = work.flops;
    kernel.memory = work.memory;
  }
  return kernel;
}

}  // namespace forerun::traces::kineto
