// Copies go at 10 GB/s. A kernel of a .cu file takes 20 us. Any other kernel is identified by its name, and
// takes a microsecond for each block.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

#include "mock.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  std::uint32_t id;
  bool is_blocking;
  std::uint64_t done = 0;
  bool is_capturing = false;
};

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  std::uint64_t done = 0;
  bool is_captured = false;
};

namespace {

using mock::now;

struct Block {
  std::size_t size;
  CUpti_ActivityMemoryKind kind;
};

struct Configuration {
  dim3 grid;
  dim3 block;
  cudaStream_t stream;
};

std::deque<CUstream_st> streams{{7, true}};  // the first is the default
std::deque<CUevent_st> events;
std::map<const char*, Block, std::greater<>> blocks;
std::map<const void*, const char*> kernels;
Configuration configured;
std::vector<unsigned> graph;  // the only graph, as the microseconds of its kernels

CUstream_st& stream_of(cudaStream_t stream) {
  return stream != nullptr ? *stream : streams.front();
}

// Returns when the work starts and ends.
std::pair<std::uint64_t, std::uint64_t> enqueue(cudaStream_t stream, std::uint64_t length) {
  auto& own = stream_of(stream);
  std::uint64_t start = std::max(now(), own.done);
  for (const auto& other : streams) {
    if (own.is_blocking && other.is_blocking && (stream == nullptr || &other == &streams.front()))
      start = std::max(start, other.done);
  }
  return {start, own.done = start + length};
}

// Waits by spinning, as CUDA does.
cudaError_t wait_until(std::uint64_t time) {
  while (now() < time) continue;
  return cudaSuccess;
}

cudaError_t wait_for_all() {
  return wait_until(std::ranges::max(streams, {}, &CUstream_st::done).done);
}

cudaError_t allocate(void** pointer, std::size_t size, CUpti_ActivityMemoryKind kind) {
  *pointer = std::calloc(size, 1);
  blocks[static_cast<char*>(*pointer)] = {size, kind};
  return cudaSuccess;
}

cudaError_t release(void* pointer) {
  if (blocks.erase(static_cast<char*>(pointer)) > 0) wait_for_all();
  std::free(pointer);
  return cudaSuccess;
}

std::uint8_t kind_of(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const auto found = blocks.lower_bound(address);
  return found != blocks.end() && address < found->first + found->second.size
             ? found->second.kind
             : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

cudaError_t copy(const mock::Traced& call, void* to, const void* from, std::size_t bytes, cudaStream_t stream,
                 bool is_async) {
  std::memmove(to, from, bytes);
  const auto [start, end] = enqueue(stream, 1000 + bytes / 10);
  const bool is_to_gpu = kind_of(to) == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  const bool is_within = is_to_gpu && kind_of(from) == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  const CUpti_ActivityMemcpy5 record{
      .kind = CUPTI_ACTIVITY_KIND_MEMCPY,
      .copyKind = static_cast<std::uint8_t>(is_within   ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOD
                                            : is_to_gpu ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                                                        : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH),
      .srcKind = kind_of(from),
      .dstKind = kind_of(to),
      .flags = static_cast<std::uint8_t>(is_async ? CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC : 0),
      .bytes = bytes,
      .start = start,
      .end = end,
      .streamId = mock::id_of(stream),
      .correlationId = call.correlation()};
  mock::report(&record, sizeof record);
  return wait_until(is_async || is_within ? 0 : end);
}

void run_kernel(const mock::Traced& call, const char* name, unsigned microseconds, cudaStream_t stream,
                std::uint32_t reported_stream) {
  const auto [start, end] = enqueue(stream, std::uint64_t{1000} * microseconds);
  const CUpti_ActivityKernel9 record{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                     .start = start,
                                     .end = end,
                                     .streamId = reported_stream,
                                     .correlationId = call.correlation(),
                                     .name = name};
  mock::report(&record, sizeof record);
}

int device_count() {
  const char* stated = std::getenv("MOCK_GPUS");
  return stated != nullptr ? std::atoi(stated) : 1;
}

}  // namespace

std::uint32_t mock::id_of(cudaStream_t stream) {
  return stream_of(stream).id;
}

#define TRACE(name, version, ...)                          \
  const name##_##version##_params parameters{__VA_ARGS__}; \
  mock::Traced call(CUPTI_RUNTIME_TRACE_CBID_##name##_##version, #name, &parameters)

// NOLINTBEGIN(readability-identifier-naming, misc-unused-parameters)
// clang-format off
extern "C" {

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream) {
  TRACE(cudaLaunchKernel, v7000, kernel, grid, block, arguments, shared, stream);
  const mock::Traced beneath(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel", nullptr, CUPTI_CB_DOMAIN_DRIVER_API);
  const bool is_compiled = kernels.contains(kernel);
  const char* name = is_compiled ? kernels[kernel] : static_cast<const char*>(kernel);
  mock::emulate(name, std::size_t{grid.x} * block.x, arguments);
  const unsigned length = is_compiled ? 20 : grid.x;
  stream_of(stream).is_capturing ? graph.push_back(length) : run_kernel(beneath, name, length, stream, mock::id_of(stream));
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  TRACE(cudaStreamBeginCapture, v10000, stream, mode);
  stream->is_capturing = true;
  graph.clear();
  return cudaSuccess;
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* made) {
  TRACE(cudaStreamEndCapture, v10000, stream, made);
  for (auto& any : streams) any.is_capturing = false;
  return cudaSuccess;
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t*, cudaGraph_t, unsigned long long) { return cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t) { return cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) { return cudaSuccess; }
cudaError_t cudaGraphLaunch(cudaGraphExec_t which, cudaStream_t stream) {
  TRACE(cudaGraphLaunch, v10000, which, stream);
  for (std::uint32_t inner_stream = 100; const unsigned length : graph) run_kernel(call, "node", length, stream, ++inner_stream);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  TRACE(cudaMemset, v3020, to, value, bytes);
  std::memset(to, value, bytes);
  const auto [start, end] = enqueue(nullptr, 1000);
  const CUpti_ActivityMemset4 record{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes, .start = start, .end = end,
                                     .streamId = mock::id_of(nullptr), .correlationId = call.correlation()};
  mock::report(&record, sizeof record);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t) { return cudaMemset(to, value, bytes); }

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  TRACE(cudaMemcpy, v3020, to, from, bytes, kind);
  return copy(call, to, from, bytes, nullptr, false);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  TRACE(cudaMemcpyAsync, v3020, to, from, bytes, kind, stream);
  return copy(call, to, from, bytes, stream, true);
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  TRACE(cudaMalloc, v3020, pointer, size);
  return allocate(pointer, size, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE);
}
cudaError_t cudaMallocHost(void** pointer, size_t size) {
  TRACE(cudaMallocHost, v3020, pointer, size);
  return allocate(pointer, size, CUPTI_ACTIVITY_MEMORY_KIND_PINNED);
}
cudaError_t cudaFree(void* pointer) { TRACE(cudaFree, v3020, pointer); return release(pointer); }
cudaError_t cudaFreeHost(void* pointer) { TRACE(cudaFreeHost, v3020, pointer); return release(pointer); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  TRACE(cudaStreamCreateWithFlags, v5000, stream, flags);
  streams.push_back({streams.back().id + 1, flags != cudaStreamNonBlocking});
  *stream = &streams.back();
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  TRACE(cudaStreamSynchronize, v3020, stream);
  return wait_until(enqueue(stream, 0).second);
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  TRACE(cudaStreamWaitEvent, v3020, stream, event, flags);
  stream_of(stream).is_capturing |= event->is_captured;
  stream_of(stream).done = std::max(enqueue(stream, 0).second, event->done);
  return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() {
  const mock::Traced call(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020, "cudaDeviceSynchronize", nullptr);
  return wait_for_all();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { *event = &events.emplace_back(); return cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  TRACE(cudaEventRecord, v3020, event, stream);
  *event = {enqueue(stream, 0).second, stream_of(stream).is_capturing};
  return cudaSuccess;
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { TRACE(cudaEventSynchronize, v3020, event); return wait_until(event->done); }
cudaError_t cudaEventQuery(cudaEvent_t event) {
  TRACE(cudaEventQuery, v3020, event);
  return call.result = now() < event->done ? cudaErrorNotReady : cudaSuccess;
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = static_cast<float>(end->done - start->done) * 1e-6F;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  TRACE(cudaGetDeviceCount, v3020, count);
  *count = device_count();
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int) {
  *device = {.name = "a mock", .totalGlobalMem = 1 << 30, .major = 9, .multiProcessorCount = 2, .memoryBusWidth = 512, .l2CacheSize = 1 << 18};
  return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* kilohertz, cudaDeviceAttr, int) { *kilohertz = 1'000'000; return cudaSuccess; }
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) { *free = *total = 4 << 20; return cudaSuccess; }
cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) { *can = 1; return cudaSuccess; }
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return cudaSuccess; }
cudaError_t cudaSetDevice(int) { return cudaSuccess; }
// CUPTI gives no return value for some functions, such as one that cuDNN calls.
cudaError_t cudaGetLastError() {
  mock::Traced(CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020, "cudaGetLastError", nullptr).return_nothing();
  return cudaSuccess;
}
const char* cudaGetErrorString(cudaError_t) { return "the mock says no"; }

// The code that nvcc generates calls these functions.
void** __cudaRegisterFatBinary(void*) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterFunction(void**, const char* kernel, char*, const char* name) { kernels[kernel] = name; }
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t, cudaStream_t stream) {
  configured = {grid, block, stream};
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t*, cudaStream_t* stream) {
  *grid = configured.grid;
  *block = configured.block;
  *stream = configured.stream;
  return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) { *handle = kernel; return cudaSuccess; }
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

}
// clang-format on
// NOLINTEND(readability-identifier-naming, misc-unused-parameters)
