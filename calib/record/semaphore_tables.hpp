// Finds semaphores by their address. The tables have no lock, because a signal handler may post a semaphore.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "journal.hpp"

namespace forerun::record {

// The channel of each open named semaphore, by its address. A forked child inherits the semaphores, so the
// table is not part of `Process`. Once the table is full, more semaphores are not recorded.
class NamedSemaphores {
 public:
  void set(const void* address, Field channel) {
    for (std::size_t step = 0; step < entries_.size(); ++step) {
      auto& entry = entry_at(address, step);
      const void* held = nullptr;
      if (entry.address.compare_exchange_strong(held, address) || held == address)
        return entry.channel.store(channel);
    }
  }

  // Returns 0 for any other semaphore.
  Field channel_of(const void* address) {
    for (std::size_t step = 0; step < entries_.size(); ++step) {
      const auto& entry = entry_at(address, step);
      const void* held = entry.address;
      if (held == address || held == nullptr) return held == address ? entry.channel.load() : 0;
    }
    return 0;
  }

 private:
  struct Entry {
    std::atomic<const void*> address;
    std::atomic<Field> channel;
  };

  Entry& entry_at(const void* address, std::size_t step) {
    return entries_[(std::bit_cast<std::size_t>(address) + step) % entries_.size()];
  }

  std::array<Entry, 8191> entries_{};
};

// The unnamed semaphores on which threads are blocked, each in the slot of its thread's number. Threads with
// higher numbers are not tracked.
class BlockedThreads {
 public:
  void enter(Field thread, const void* semaphore) {
    if (thread < std::ssize(slots_)) slots_[thread] = semaphore;
  }

  // Returns whether another thread has claimed this one since it entered.
  bool leave(Field thread) {
    return thread < std::ssize(slots_) && slots_[thread].exchange(nullptr) == nullptr;
  }

  // Returns one of the first `threads` threads that is blocked on the semaphore, or `native::none`.
  Field claim(const void* semaphore, Field threads) {
    for (Field thread = 0; thread < std::min<Field>(threads, std::ssize(slots_)); ++thread) {
      const void* held = slots_[thread];
      if (held == semaphore && slots_[thread].compare_exchange_strong(held, nullptr)) return thread;
    }
    return traces::native::none;
  }

 private:
  std::array<std::atomic<const void*>, 1024> slots_{};
};

}  // namespace forerun::record
