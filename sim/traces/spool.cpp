#include "traces/spool.hpp"

#include <bit>
#include <boost/mp11/algorithm.hpp>
#include <cstring>
#include <ranges>

#include "core/prefetch.hpp"

namespace forerun::traces {
namespace {

// The file never outlives the process, so operations are stored as raw words, including their pointers.
static_assert(std::is_trivially_copyable_v<Operation>);

constexpr std::size_t block_words = 256;
constexpr std::size_t payload_words = block_words - 1;
constexpr std::size_t word_size = sizeof(std::uint64_t);
constexpr std::size_t location_words = sizeof(Location) / word_size;

// An operation starts with one word. That holds its type, the line of its location, and a bit for each of its
// other words that follows.
struct Header {
  std::uint16_t type;
  std::uint16_t stored;
  std::uint32_t line;
};

// Calls `visit` on each field of the action that is a span.
void for_each_span(auto& action, const auto& visit) {
  for_each_field(action, [&](const OperationField& /*field*/, auto& member) {
    if constexpr (std::ranges::range<decltype(member)>) visit(member);
  });
}

}  // namespace

class Spool::Reader : public OperationStream {
 public:
  Reader(const Spool& spool, const Thread& thread)
      : left_(thread.operations), spool_(spool), thread_(thread) {
    load(thread.first_block);
  }

  bool next(const Outcome& /*latest*/, Operation& operation) override {
    if (left_ == 0) return false;
    --left_;
    const auto [type, stored, line] = std::bit_cast<Header>(take());
    Words words = *spool_.first_of_type_[type];  // NOLINT(bugprone-unchecked-optional-access)
    for (unsigned left = stored; left != 0; left &= left - 1) words[std::countr_zero(left)] = *next_++;
    std::memcpy(static_cast<void*>(&operation.where), words.data(), sizeof operation.where);
    operation.where.line = line;
    boost::mp11::mp_with_index<std::variant_size_v<Operation::Action>>(type, [&](auto index) {
      auto& action = operation.action.emplace<index>();
      std::memcpy(static_cast<void*>(&action), &words[location_words], sizeof action);
      for_each_span(action, [&](auto& span) { read_items(span); });
    });
    return true;
  }

  double progress() const override {
    return left_ == 0
               ? 1
               : static_cast<double>(thread_.operations - left_) / static_cast<double>(thread_.operations);
  }

  bool prefetch(int /*stage*/) const override {
    prefetch_bytes(next_, sizeof(Words));
    return false;
  }

 private:
  // A block's first word is the number of words that it holds.
  void load(std::int64_t block) {
    if (block == thread_.tail_block) {
      next_ = thread_.tail.data() + (thread_.tail.empty() ? 0 : 1);
      end_ = thread_.tail.data() + thread_.tail.size();
      return;
    }
    buffer_.resize(block_words);
    spool_.file_.read(block * block_words * word_size, std::as_writable_bytes(std::span(buffer_)));
    next_ = &buffer_[1];
    end_ = &buffer_[buffer_.front()];
  }

  Word take() {
    if (next_ == end_) load(static_cast<std::int64_t>(buffer_.back()));
    return *next_++;
  }

  template <class T>
  void read_items(std::span<const T>& span) {
    auto& items = std::get<std::vector<T>>(items_);
    items.resize(span.size());
    for (auto& item : items) item = std::bit_cast<T>(take());
    span = items;
  }

  const Word* next_ = nullptr;
  const Word* end_ = nullptr;
  std::int64_t left_;  // the operations that have not been yielded
  const Spool& spool_;
  const Thread& thread_;
  std::vector<Word> buffer_;
  std::tuple<std::vector<Label>, std::vector<Bytes>> items_;
};

std::span<const Spool::Word> Spool::encode(const Operation& operation, bool is_rewritable) {
  return std::visit(
      [&](const auto& action) {
        constexpr std::size_t count = location_words + (sizeof action + word_size - 1) / word_size;
        static_assert(std::tuple_size_v<Words> <= std::numeric_limits<decltype(Header::stored)>::digits);
        Words words{};
        Location where = operation.where;
        where.line = 0;
        std::memcpy(words.data(), &where, sizeof where);
        std::memcpy(&words[location_words], &action, sizeof action);
        auto& first = first_of_type_[operation.action.index()];
        if (!first) first = words;
        unsigned stored = 0;
        std::size_t size = 1;
        for (std::size_t i = 0; i < (is_rewritable ? words.size() : count); ++i) {
          const bool differs = is_rewritable || words[i] != (*first)[i];
          encoded_[size] = words[i];
          size += differs ? 1 : 0;
          stored |= (differs ? 1U : 0U) << i;
        }
        encoded_.front() =
            std::bit_cast<Word>(Header{static_cast<std::uint16_t>(operation.action.index()),
                                       static_cast<std::uint16_t>(stored), operation.where.line});
        return std::span<const Word>(encoded_).first(size);
      },
      operation.action);
}

Spool::Position Spool::add(int thread, const Operation& operation, bool is_rewritable) {
  auto& target = thread_at(thread);
  ++target.operations;
  const auto position = put(target, encode(operation, is_rewritable));
  const auto put_items = [&](const auto& span) {
    for (const auto& item : span) put(target, std::array{std::bit_cast<Word>(item)});
  };
  std::visit([&](const auto& action) { for_each_span(action, put_items); }, operation.action);
  return position;
}

void Spool::rewrite(int thread, Position position, const Operation& operation) {
  auto& target = thread_at(thread);
  const auto words = encode(operation, true);
  if (position.block == target.tail_block) {
    std::ranges::copy(words, &target.tail[position.offset]);
  } else {
    file_.write((position.block * block_words + position.offset) * word_size, std::as_bytes(words));
  }
}

void Spool::clear(int thread) {
  Thread& target = thread_at(thread);
  target = {.first_block = target.tail_block, .tail_block = target.tail_block};
}

std::unique_ptr<OperationStream> Spool::open(int thread) const {
  static const Thread empty;
  return std::make_unique<Reader>(*this, thread < std::ssize(threads_) ? threads_[thread] : empty);
}

Spool::Thread& Spool::thread_at(int thread) {
  for (; std::ssize(threads_) <= thread; ++blocks_) {
    threads_.push_back({.first_block = blocks_, .tail_block = blocks_});
  }
  return threads_[thread];
}

// The words of one call never straddle two blocks.
inline Spool::Position Spool::put(Thread& thread, std::span<const Word> words) {
  auto& tail = thread.tail;
  if (tail.size() + words.size() > payload_words) {
    tail.front() = tail.size();
    tail.resize(block_words);
    tail.back() = blocks_;
    file_.write(thread.tail_block * block_words * word_size, std::as_bytes(std::span(tail)));
    tail.clear();
    thread.tail_block = blocks_++;
  }
  if (tail.empty()) tail.emplace_back();
  const Position position{thread.tail_block, tail.size()};
  for (const Word word : words) tail.push_back(word);
  return position;
}

}  // namespace forerun::traces
