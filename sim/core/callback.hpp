// A member function bound to its object and one argument. Unlike std::function it never allocates.
#pragma once

namespace forerun::inline core {

class Callback {
 public:
  Callback() = default;

  template <auto Method, class Object>
  static Callback to(Object* object) {
    return {[](void* self, void*) { (static_cast<Object*>(self)->*Method)(); }, object, nullptr};
  }

  template <auto Method, class Object, class Argument>
  static Callback to(Object* object, Argument& argument) {
    return {[](void* self, void* bound) {
              (static_cast<Object*>(self)->*Method)(*static_cast<Argument*>(bound));
            },
            object, &argument};
  }

  explicit operator bool() const { return function_ != nullptr; }

  // Prefetches the start of the callback's argument, or of its object, into the CPU's cache.
  void prefetch() const {
    const auto* start = static_cast<const char*>(argument_ != nullptr ? argument_ : object_);
    __builtin_prefetch(start);
    __builtin_prefetch(start + 63);
    __builtin_prefetch(start + 127);
  }

  void operator()() const { function_(object_, argument_); }

 private:
  using Function = void (*)(void*, void*);

  Callback(Function function, void* object, void* argument)
      : function_(function), object_(object), argument_(argument) {}

  Function function_ = nullptr;
  void* object_ = nullptr;
  void* argument_ = nullptr;
};

}  // namespace forerun::inline core
