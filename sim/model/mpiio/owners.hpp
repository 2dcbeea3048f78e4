// The views of all ranks in one collective call, arranged to find the bytes and the ranks in a window.
#pragma once

#include <span>

#include "core/callback.hpp"
#include "core/generator.hpp"
#include "model/mpiio/domains.hpp"
#include "model/storage/call.hpp"
#include "ops/view.hpp"

namespace forerun::model {

// One rank's part in a call.
struct Portion {
  Rank rank;
  Client client;
  Call call;  // without an offset or a size
  View view;
  Callback done;
  Bytes memory_piece;  // These two mean the same as in op::ViewAccess.
  bool has_contiguous_type;

  bool is_contiguous() const { return view.is_contiguous() && memory_piece == Bytes(); }
};

class Owners {
 public:
  // The portions must outlive this object.
  explicit Owners(std::span<const Portion> portions);

  Window whole() const { return whole_; }
  std::int64_t bytes() const { return bytes_; }
  // Whether the ranks select as many bytes as the call spans, so that no window has holes.
  bool is_dense() const { return bytes_ >= whole_.size(); }

  // Returns the window from its first selected byte to its last, and the number of selected bytes.
  std::pair<Window, std::int64_t> selected_in(Window window) const;

  // These count a byte once for each rank that selects it. The pieces come in the order of their starts, and
  // may touch.
  std::int64_t bytes_in(Window window) const;
  Generator<Window> pieces_in(Window window) const;

  // Returns one rank for each of a few nodes, with that node's fraction of the window's bytes. If there are
  // very many ranks, it samples them.
  std::vector<std::pair<Rank, double>> ranks_in(Window window) const;

 private:
  Window cut_to_whole(Window window) const;
  std::span<const Portion* const> portions_near(Window window) const;

  Window whole_;
  std::int64_t bytes_ = 0;
  std::vector<const Portion*> by_begin_;
  std::vector<std::int64_t> reached_;  // the furthest end among the portions up to each one
};

}  // namespace forerun::model
