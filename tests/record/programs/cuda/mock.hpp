// A mock of the CUDA runtime and CUPTI, as their headers describe them. Its GPU keeps time by the host's
// clock, and its memory is the host's.
#pragma once

#include <cupti.h>

#include <string_view>

namespace mock {

std::uint64_t now();  // in nanoseconds

// Tells CUPTI's subscriber of a call for as long as it lives. The first one starts the driver.
class Traced {
 public:
  Traced(CUpti_CallbackId id, const char* name, const void* parameters,
         CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_RUNTIME_API);
  Traced(const Traced&) = delete;
  Traced& operator=(const Traced&) = delete;
  ~Traced();

  std::uint32_t correlation() const { return data_.correlationId; }

  void return_nothing() { data_.functionReturnValue = nullptr; }

  cudaError_t result = cudaSuccess;

 private:
  void call_back();

  CUpti_CallbackDomain domain_;
  CUpti_CallbackId id_;
  std::uint64_t shared_ = 0;
  CUpti_CallbackData data_{};
};

// Keeps an activity's record until the next flush.
void report(const void* record, std::size_t size);

std::uint32_t id_of(cudaStream_t stream);

// Returns whether MOCK_BROKEN_KERNEL names a part of the kernel's name.
bool is_broken(std::string_view kernel);

// Does on the CPU what the benchmark's kernel of that name does.
void emulate(std::string_view kernel, std::size_t threads, void** arguments);

}  // namespace mock
