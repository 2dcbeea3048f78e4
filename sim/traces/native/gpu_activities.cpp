#include "traces/native/gpu_activities.hpp"

#include <algorithm>

#include "traces/native/fields.hpp"

namespace forerun::traces::native {
namespace {

Seconds nanoseconds(Field field) {
  return Seconds(static_cast<double>(checked_range(field, 0, Field{1} << 62U)) / 1e9);
}

}  // namespace

Operation::Action GpuActivity::action(StreamNumber number, Seconds time) const {
  using To = op::Copy::To;
  if (what < Work::to_gpu)
    return op::Kernel{.time = time,
                      .memory = bytes * (what == Work::copy_within ? 2 : 1),
                      .stream = number,
                      .is_recorded = true,
                      .is_fixed = what == Work::nccl_kernel};
  const To to = what == Work::to_gpu ? To::gpu : what == Work::to_host ? To::host : To::peer;
  return op::Copy{bytes, to, peer, number, is_pageable, std::max(time, Seconds(1e-9))};
}

GpuActivities::GpuActivities(const Process& process) {
  if (!process.has_gpu()) return;
  Archive::read(*process.part, [&](const Record& record) {
    const auto& f = record.fields;
    if (record.kind == Kind::gpu_stream) (f[1] != 0 ? default_streams : blocking_streams).insert(f[0]);
    if (record.kind != Kind::gpu_activity) return;
    devices.insert(f[2]);
    by_correlation_.emplace(f[0], GpuActivity{checked_enum(f[1], Work::to_peer), f[3], nanoseconds(f[4]),
                                              nanoseconds(f[4]) + nanoseconds(f[5]),
                                              checked_quantity<Bytes>(f[6]), f[7] != 0, checked_int(f[8])});
  });
}

std::vector<GpuActivity> GpuActivities::take(Fields correlations) {
  std::vector<GpuActivity> taken;
  for (const Field correlation : correlations) {
    while (const auto entry = by_correlation_.extract(correlation)) taken.push_back(entry.mapped());
  }
  std::ranges::stable_sort(taken, {}, &GpuActivity::start);
  return taken;
}

std::int64_t GpuActivities::kernels_left() const {
  return std::ranges::count(by_correlation_, Work::kernel,
                            [](const auto& entry) { return entry.second.what; });
}

}  // namespace forerun::traces::native
