#include "sites.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <charconv>
#include <functional>

namespace forerun::record {
namespace {

bool is_binding_or_runtime(std::string_view module) {
  constexpr std::array<std::string_view, 10> starts{
      "libmpi_mpifh", "libmpi_usempi", "libmpi_cxx", "libmpichfort", "libmpifort",
      "libmpichcxx",  "libgfortran",   "libstdc++",  "libc.so",      "libforerun-record"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return module.starts_with(start); });
}

// Calls `visit` with each return address, the innermost first, until it returns true.
void walk_stack(std::function<bool(const void*)> visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* visitor) {
        const auto* address = std::bit_cast<const void*>(_Unwind_GetIP(frame));
        return (*static_cast<decltype(visit)*>(visitor))(address) ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &visit);
}

}  // namespace

Field Sites::id_of(const char* function, const void* caller) {
  Field id = id_at(function, caller);
  if (id == 0) walk_stack([&](const void* address) { return (id = id_at(function, address)) != 0; });
  return id;
}

// The stack ends in the address 0, which stands for a call with none of the program's code on its stack.
Field Sites::id_at(const char* function, const void* address) {
  std::unique_lock lock(mutex_);
  if (const auto found = ids_.find({address, function}); found != ids_.end()) return found->second;
  lock.unlock();  // dladdr takes the loader's lock, under which other threads call hooks

  Dl_info place{};
  std::string_view module = dladdr(address, &place) != 0 ? place.dli_fname : "unknown";
  module.remove_prefix(module.rfind('/') + 1);
  Field id = 0;
  if (!is_binding_or_runtime(module)) {
    const auto offset = place.dli_fbase == nullptr
                            ? 0
                            : static_cast<const char*>(address) - static_cast<const char*>(place.dli_fbase);
    std::array<char, 17> digits{};
    std::to_chars(digits.begin(), digits.end(), offset, 16);
    auto text = std::string(function).append(" ").append(module).append("+0x").append(digits.data());
    if (place.dli_sname != nullptr) text.append(" ").append(place.dli_sname);
    id = journal_.define(Kind::site, {}, text);
  }
  lock.lock();
  return ids_.try_emplace({address, function}, id).first->second;
}

}  // namespace forerun::record
