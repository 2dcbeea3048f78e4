// Records the outermost call of CUDA's runtime or driver. The two APIs give a function the same name apart
// from a prefix, and the same leading arguments, so a handler uses the runtime's parameter types for both.
#include <algorithm>
#include <utility>

#include "tracing.hpp"

namespace forerun::record {
namespace {

using traces::native::Launch;
using traces::native::Sync;

constinit thread_local CUcontext context = nullptr;  // the thread's latest context

Field number_of(void* stream, bool is_per_thread) {
  std::uint32_t number = 0;
  const auto result = cupti.get_stream_id(
      stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread ? context : nullptr,
      static_cast<CUstream>(stream), is_per_thread ? 1 : 0, &number);
  return result == CUPTI_SUCCESS ? Field{number} : traces::native::none;
}

// A call that has returned.
class ReturnedCall {
 public:
  explicit ReturnedCall(const CUpti_CallbackData& data) : data_(data) {}

  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(data_.functionParams);
  }

  bool is_named(std::string_view part) const {
    return std::string_view(data_.functionName).find(part) != std::string_view::npos;
  }

  Field stream(void* handle) const { return number_of(handle, is_named("_ptsz")); }

  // The caller is not recorded, because walking the stack through CUPTI's and CUDA's frames costs more than a
  // launch.
  void write(Kind kind, Fields fields) {
    const bool is_first = !std::exchange(has_written_, true);
    this_thread.write(kind, fields, {}, is_first ? process->sites.id_of(data_.functionName, nullptr) : 0);
  }

  void write_sync(Sync action, Field stream = 0, const void* event = nullptr) {
    if (stream != traces::native::none)
      write(Kind::gpu_sync, std::array{static_cast<Field>(action), stream, std::bit_cast<Field>(event)});
  }

  void write_memory(const void* block, std::size_t bytes, bool frees) {
    write(Kind::gpu_memory,
          std::array<Field, 5>{std::bit_cast<Field>(block), static_cast<Field>(bytes), 0, frees, 1});
  }

 private:
  const CUpti_CallbackData& data_;
  bool has_written_ = false;
};

void describe_stream(Field number, bool is_default) {
  if (number != traces::native::none)
    process->journal.add({Kind::gpu_stream, std::array<Field, 2>{number, is_default}});
}

void write_launch(ReturnedCall& call, Launch what, Field stream = traces::native::none) {
  static constinit thread_local CUcontext described = nullptr;
  if (std::exchange(described, context) != context) describe_stream(number_of(nullptr, false), true);
  call.write(Kind::gpu_launch, launches_of_thread().fields(what, stream));
}

// Records a call of which only the host's time is certain to count.
void write_host_call(ReturnedCall& call) {
  write_launch(call, Launch::host_call);
}

// Each kind of launch has its stream in another place. The reader recognises a captured launch without the
// stream, because CUPTI reports no activity for it.
void launch_kernel(ReturnedCall& call) {
  write_launch(call, process->gpu.captures.is_any_active() ? Launch::host_call : Launch::kernel);
}

void launch_graph(ReturnedCall& call) {
  const Field stream = call.stream(call.as<cudaGraphLaunch_v10000_params>().stream);
  process->gpu.captures.holds(stream) ? write_host_call(call) : write_launch(call, Launch::kernel, stream);
}

void launch_transfer(ReturnedCall& call) {
  write_launch(call,
               call.is_named("Memcpy") && !call.is_named("Async") ? Launch::blocking_copy : Launch::transfer);
}

void record_event(ReturnedCall& call) {
  const auto& given = call.as<cudaEventRecord_v3020_params>();
  const Field stream = call.stream(given.stream);
  if (process->gpu.captures.record_event(stream, given.event)) return write_host_call(call);
  call.write_sync(Sync::record, stream, given.event);
}

void follow_event(ReturnedCall& call) {
  const auto& given = call.as<cudaStreamWaitEvent_v3020_params>();
  const Field stream = call.stream(given.stream);
  if (process->gpu.captures.wait_for_event(stream, given.event)) return write_host_call(call);
  call.write_sync(Sync::follow, stream, given.event);
}

void await_event(ReturnedCall& call) {
  call.write_sync(Sync::for_event, 0, call.as<cudaEventSynchronize_v3020_params>().event);
}

void await_stream(ReturnedCall& call) {
  call.write_sync(Sync::for_stream, call.stream(call.as<cudaStreamSynchronize_v3020_params>().stream));
}

void await_device(ReturnedCall& call) {
  call.write_sync(Sync::for_device);
}

void add_block(ReturnedCall& call, void* block, std::size_t bytes) {
  process->gpu.add_block(std::bit_cast<std::intptr_t>(block), static_cast<Field>(bytes));
  call.write_memory(block, bytes, false);
}

void allocate(ReturnedCall& call) {
  const auto& [block, bytes] = call.as<cudaMalloc_v3020_params>();
  add_block(call, *block, bytes);
}

void allocate_rows(ReturnedCall& call) {
  const auto& given = call.as<cudaMallocPitch_v3020_params>();
  add_block(call, *given.devPtr, *given.pitch * given.height);
}

// Records memory that has a handle, and no address yet.
void create_memory(ReturnedCall& call) {
  const auto& given = call.as<cuMemCreate_params>();
  call.write_memory(std::bit_cast<void*>(*given.handle), given.size, false);
}

void free_block(ReturnedCall& call) {
  void* const block = call.as<cudaFree_v3020_params>().devPtr;
  process->gpu.remove_block(std::bit_cast<std::intptr_t>(block));
  call.write_memory(block, 0, true);
}

void free_after_all(ReturnedCall& call) {
  if (call.as<cudaFree_v3020_params>().devPtr != nullptr) await_device(call);
  free_block(call);
}

// Handles an allocation or a free that is ordered in a stream. If it is captured, the memory is the graph's.
template <class Parameters, void (*Handle)(ReturnedCall&)>
void in_stream(ReturnedCall& call) {
  const bool is_captured = process->gpu.captures.holds(call.stream(call.as<Parameters>().hStream));
  is_captured ? write_host_call(call) : Handle(call);
}

constexpr auto allocate_in_stream = in_stream<cuMemAllocAsync_params, allocate>;
constexpr auto allocate_from_pool = in_stream<cuMemAllocFromPoolAsync_params, allocate>;
constexpr auto free_in_stream = in_stream<cuMemFreeAsync_params, free_block>;

void create_stream(ReturnedCall& call) {
  const auto& given = call.as<cudaStreamCreateWithFlags_v5000_params>();
  const bool has_flags = call.is_named("With") || call.is_named("cuStream");
  if (!has_flags || (given.flags & cudaStreamNonBlocking) == 0)
    describe_stream(call.stream(*given.pStream), false);
}

void begin_capture(ReturnedCall& call) {
  process->gpu.captures.begin(call.stream(call.as<cudaStreamBeginCapture_v10000_params>().stream));
}

void end_capture(ReturnedCall& call) {
  process->gpu.captures.end(call.stream(call.as<cudaStreamEndCapture_v10000_params>().stream));
}

struct Function {
  enum Trait : std::uint8_t { timed, untimed, launches, polls, resets };

  std::string_view stem;  // a trailing * matches any suffix
  void (*handle)(ReturnedCall&);
  Trait trait = timed;
};

// clang-format off
constexpr auto functions = std::to_array<Function>({
    {"Launch*", launch_kernel, Function::launches},    {"GraphLaunch", launch_graph, Function::launches},
    {"Memcpy*", launch_transfer, Function::launches},  {"Memset*", launch_transfer, Function::launches},
    {"EventRecord*", record_event},                    {"StreamWaitEvent", follow_event},
    {"EventSynchronize", await_event},                 {"EventQuery", await_event, Function::polls},
    {"StreamSynchronize", await_stream},               {"StreamQuery", await_stream, Function::polls},
    {"DeviceSynchronize", await_device},               {"ThreadSynchronize", await_device},
    {"CtxSynchronize", await_device},                  {"FreeArray", await_device},
    {"FreeHost", await_device},                        {"MemFreeHost", await_device},
    {"DeviceReset", await_device, Function::resets},   {"CtxDestroy", await_device, Function::resets},
    {"Malloc", allocate},                              {"MemAlloc", allocate},
    {"MallocAsync", allocate_in_stream},               {"MemAllocAsync", allocate_in_stream},
    {"MallocFromPoolAsync", allocate_from_pool},       {"MemAllocFromPoolAsync", allocate_from_pool},
    {"MallocManaged", allocate},                       {"MemAllocManaged", allocate},
    {"MallocPitch", allocate_rows},                    {"MemAllocPitch", allocate_rows},
    {"Free", free_after_all},                          {"MemFree", free_after_all},
    {"FreeAsync", free_in_stream},                     {"MemFreeAsync", free_in_stream},
    {"MemCreate", create_memory},                      {"MemRelease", free_block},
    {"StreamCreate", create_stream, Function::untimed},
    {"StreamCreateWith*", create_stream, Function::untimed},
    {"StreamBeginCapture*", begin_capture, Function::untimed},
    {"StreamEndCapture", end_capture, Function::untimed},
    {"*", nullptr, Function::untimed},
});
// clang-format on

// "cuMemAlloc_v2" and "__cudaLaunchKernel" have the stems "MemAlloc" and "LaunchKernel".
bool has_stem(std::string_view name, std::string_view stem) {
  name.remove_prefix(std::min(name.find_first_not_of("_cuda"), name.size()));
  name = name.substr(0, name.find('_'));
  return stem.ends_with('*') ? name.starts_with(stem.substr(0, stem.size() - 1)) : name == stem;
}

const Function& look_up(std::string_view name) {
  return *std::ranges::find_if(functions, [&](const Function& one) { return has_stem(name, one.stem); });
}

const Function& function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name) {
  static constinit std::array<std::atomic<const Function*>, 4096> known{};
  const std::size_t pos = 2 * std::size_t{id} + (domain == CUPTI_CB_DOMAIN_DRIVER_API ? 1 : 0);
  if (pos >= known.size()) return look_up(name);
  if (known[pos] == nullptr) known[pos] = &look_up(name);
  return *known[pos];
}

constinit thread_local int depth = 0;
constinit thread_local bool is_recorded = false;  // whether the outermost call is recorded

void enter(const Function& function, const CUpti_CallbackData& data) {
  auto& launches = launches_of_thread();
  if (depth++ == 0) {
    is_recorded = !this_thread.is_in_library();
    if (is_recorded && function.trait != Function::untimed) this_thread.stop_for_library();
    if (is_recorded) launches.clear();
    ++this_thread.library_depth;
    if (function.trait == Function::resets) flush_activities();
  }
  if (function.trait == Function::launches) launches.add(data.correlationId);
}

// A successful query is a wait only if it ends a loop of failed queries. A query that succeeds at once lets a
// program such as PyTorch's allocator reuse a block, and the program would not have waited for it.
void finish_query(const Function& function, ReturnedCall& call, int result) {
  static_assert(static_cast<int>(cudaErrorNotReady) == CUDA_ERROR_NOT_READY);
  const void* asked = call.as<cudaEventQuery_v3020_params>().event;
  if (result == cudaErrorNotReady) return this_thread.fold_poll(asked);
  if (result == cudaSuccess && this_thread.end_polling(asked)) return function.handle(call);
  this_thread.is_polling() ? this_thread.fold_poll(nullptr) : write_host_call(call);
}

// Some functions without a handler have no result either.
void finish(const Function& function, const CUpti_CallbackData& data) {
  if (function.handle == nullptr) return;
  const int result = *static_cast<const int*>(data.functionReturnValue);
  ReturnedCall call(data);
  if (function.trait == Function::polls) return finish_query(function, call, result);
  if (result == cudaSuccess || function.handle == end_capture) function.handle(call);
}

// The call that started the driver has an exit callback, but no entry callback.
void leave(const Function& function, const CUpti_CallbackData& data) {
  if (depth == 0 || --depth > 0) return;
  if (is_recorded && process->gpu.number_of_stream != nullptr) finish(function, data);
  --this_thread.library_depth;
  this_thread.start_clock();
}

}  // namespace

bool is_quick_query(std::string_view name) {
  return std::ranges::any_of(std::array{"Get*", "CtxGet*", "DeviceGet*", "FuncGet*", "KernelGet*",
                                        "StreamGet*", "PointerGet*", "Occupancy*", "TensorMap*",
                                        "DevicePrimaryCtxGetState", "StreamIsCapturing", "PeekAtLastError"},
                             [&](const char* stem) { return has_stem(name, stem); });
}

Field number_of_stream(void* stream) {
  return number_of(stream, false);
}

void CUPTIAPI on_call(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* details) {
  const bool is_of_call = domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (!is_of_call || process == nullptr || this_thread.is_busy) return;
  const Busy busy;
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  if (data.context != nullptr) context = data.context;
  (data.callbackSite == CUPTI_API_ENTER ? enter : leave)(function_of(domain, id, data.functionName), data);
}

}  // namespace forerun::record
