// A member function bound to its object and one argument. Unlike std::function it never allocates.
#pragma once

#include "core/prefetch.hpp"

namespace forerun::inline core {

class Callback {
 public:
  Callback() = default;

  template <auto Method, class Object>
  static Callback to(Object* object) {
    static constexpr Functions functions{[](void* self, void*) { (static_cast<Object*>(self)->*Method)(); },
                                         [](void* self, void*, int stage) {
                                           return prefetch_stage(stage, static_cast<Object*>(self),
                                                                 *static_cast<Object*>(self));
                                         }};
    return {&functions, object, nullptr};
  }

  template <auto Method, class Object, class Argument>
  static Callback to(Object* object, Argument& argument) {
    static constexpr Functions functions{
        [](void* self, void* bound) {
          (static_cast<Object*>(self)->*Method)(*static_cast<Argument*>(bound));
        },
        [](void* self, void* bound, int stage) {
          auto* data = static_cast<Argument*>(bound);
          return prefetch_stage(stage, data, *static_cast<Object*>(self), *data);
        }};
    return {&functions, object, &argument};
  }

  explicit operator bool() const { return functions_ != nullptr; }

  // Stage 0 fetches the argument, or else the object. If the object has a public function
  // `bool prefetch([argument,] stage) const`, that does the later stages. See prefetch.hpp.
  bool prefetch(int stage) const { return functions_->prefetch(object_, argument_, stage); }

  void operator()() const { functions_->call(object_, argument_); }

 private:
  struct Functions {
    void (*call)(void* object, void* argument);
    bool (*prefetch)(void* object, void* argument, int stage);
  };

  template <class Data>
  static bool prefetch_stage(int stage, const Data* data, const auto& object, const auto&... argument) {
    constexpr std::size_t max_size = 256;
    if (stage == 0) prefetch_bytes(data, sizeof(Data) < max_size ? sizeof(Data) : max_size);
    if constexpr (requires { object.prefetch(argument..., stage); }) {
      return stage == 0 || object.prefetch(argument..., stage);
    } else {
      return false;
    }
  }

  Callback(const Functions* functions, void* object, void* argument)
      : functions_(functions), object_(object), argument_(argument) {}

  const Functions* functions_ = nullptr;
  void* object_ = nullptr;
  void* argument_ = nullptr;
};

}  // namespace forerun::inline core
