// Sorts more records than fit in memory. Sorted runs are written to disk and merged as they are read. Equal
// records keep their order.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/generator.hpp"
#include "core/io/scratch_file.hpp"

namespace forerun::inline core {

template <class Record, class Less = std::less<>, std::size_t RunBytes = 1U << 19U>
class ExternalSorter {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  // Iterates over the records in sorted order.
  class Reader {
   public:
    explicit Reader(Generator<Record> records) : records_(std::move(records)), current_(records_.next()) {}

    explicit operator bool() const { return current_ != nullptr; }
    const Record& operator*() const { return *current_; }
    const Record* operator->() const { return current_; }
    void operator++() { current_ = records_.next(); }

   private:
    Generator<Record> records_;
    const Record* current_;
  };

  void add(const Record& record) {
    if (latest_.size() == run_length) {
      sort_latest();
      file_.write(runs_++ * run_length * sizeof(Record), std::as_bytes(std::span(latest_)));
      latest_.clear();
    }
    if (latest_.empty()) latest_.reserve(page_length);
    latest_.push_back(record);
  }

  bool empty() const { return latest_.empty(); }

  // Nothing may be added while a reader is in use.
  Reader read() {
    sort_latest();
    return Reader(runs_ == 0 ? from_memory() : merged());
  }

 private:
  static constexpr std::size_t pages_in_run = 128;
  static constexpr std::size_t page_length =
      std::max<std::size_t>(RunBytes / pages_in_run / sizeof(Record), 1);
  static constexpr std::size_t run_length = page_length * pages_in_run;

  void sort_latest() {
    if (!std::is_sorted(latest_.begin(), latest_.end(), Less()))
      std::stable_sort(latest_.begin(), latest_.end(), Less());
  }

  Generator<Record> from_memory() const {
    for (const auto& record : latest_) co_yield record;
  }

  Generator<Record> from_disk(std::size_t run) const {
    std::vector<Record> page(page_length);
    for (auto i = run * run_length; i < (run + 1) * run_length; i += page_length) {
      file_.read(i * sizeof(Record), std::as_writable_bytes(std::span(page)));
      for (const auto& record : page) co_yield record;
    }
  }

  Generator<Record> merged() const {
    std::vector<Reader> runs;
    runs.reserve(runs_ + 1);
    std::vector<Reader*> heap;
    for (std::size_t run = 0; run <= runs_; ++run)
      heap.push_back(&runs.emplace_back(run < runs_ ? from_disk(run) : from_memory()));
    const auto is_later = [](const Reader* one, const Reader* other) {
      return one < other ? Less()(**other, **one) : !Less()(**one, **other);
    };
    std::make_heap(heap.begin(), heap.end(), is_later);
    while (!heap.empty()) {
      std::pop_heap(heap.begin(), heap.end(), is_later);
      Reader& run = *heap.back();
      heap.pop_back();
      // Input that is nearly sorted yields many records in a row from the same run.
      for (; run && (heap.empty() || is_later(heap.front(), &run)); ++run) co_yield *run;
      if (!run) continue;
      heap.push_back(&run);
      std::push_heap(heap.begin(), heap.end(), is_later);
    }
  }

  std::vector<Record> latest_;
  ScratchFile file_;
  std::size_t runs_ = 0;
};

// With this ordering, an ExternalSorter returns the records in the order in which they were added.
struct InsertionOrder {
  bool operator()(const auto& /*one*/, const auto& /*other*/) const { return false; }
};

template <auto Field>
struct ByField {
  bool operator()(const auto& one, const auto& other) const { return one.*Field < other.*Field; }
};

}  // namespace forerun::inline core
