// A lazy sequence written as a coroutine: the part of C++23's std::generator that planners need.
#pragma once

#include <coroutine>
#include <utility>

#include "core/prefetch.hpp"

namespace forerun::inline core {

template <class T>
class Generator {
 public:
  struct promise_type {        // NOLINT(readability-identifier-naming): the language fixes the name
    const T* value = nullptr;  // A yielded temporary lives until the coroutine resumes.

    Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() const { return {}; }
    std::suspend_always final_suspend() const noexcept { return {}; }
    std::suspend_always yield_value(const T& yielded) {
      value = &yielded;
      return {};
    }
    void return_void() const {}
    void unhandled_exception() const { throw; }
  };

  Generator() = default;
  Generator(Generator&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Generator& operator=(Generator&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Generator() {
    if (handle_) handle_.destroy();
  }

  // Returns the next value, or null at the end. The value is valid until the next call.
  const T* next() {
    handle_.resume();
    return handle_.done() ? nullptr : handle_.promise().value;
  }

  // The size of a coroutine's frame is not known, so only its start is fetched.
  void prefetch() const { prefetch_bytes(handle_.address(), 256); }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Generator(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace forerun::inline core
