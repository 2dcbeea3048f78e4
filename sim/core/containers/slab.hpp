// A slab allocator for objects that are created and destroyed by the million. Addresses are stable, and there
// is no overhead per object.
#pragma once

#include <array>
#include <memory>
#include <unordered_set>
#include <vector>

#include "core/prefetch.hpp"

namespace forerun::inline core {

template <class T, std::size_t InChunk = 128>
class Slab {
 public:
  Slab() = default;
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  ~Slab() {
    if constexpr (!std::is_trivially_destructible_v<T>) each([](T& object) { object.~T(); });
  }

  T& make() {
    if (free_ == nullptr) grow();
    Slot* slot = free_;
    free_ = slot->next;
    prefetch_object(free_);
    ++size_;
    return *new (&slot->object) T;
  }

  void drop(T& object) {
    object.~T();
    --size_;
    add_free(*reinterpret_cast<Slot*>(&object));
  }

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return chunks_.size() * InChunk; }

  // Visits every live object in an unspecified order. This is slow.
  void each(const auto& visit) const {
    if (size_ == 0) return;
    std::unordered_set<const Slot*> unused;
    for (const Slot* slot = free_; slot != nullptr; slot = slot->next) unused.insert(slot);
    for (const auto& chunk : chunks_) {
      for (auto& slot : *chunk) {
        if (!unused.contains(&slot)) visit(slot.object);
      }
    }
  }

 private:
  union Slot {
    Slot() : next(nullptr) {}
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() {}  // NOLINT(modernize-use-equals-default): a defaulted destructor would be deleted

    T object;
    Slot* next;
  };

  using Chunk = std::array<Slot, InChunk>;

  void add_free(Slot& slot) {
    slot.next = free_;
    free_ = &slot;
  }

  void grow() {
    auto& chunk = *chunks_.emplace_back(std::make_unique<Chunk>());
    for (auto slot = chunk.rbegin(); slot != chunk.rend(); ++slot) add_free(*slot);
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  Slot* free_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace forerun::inline core
