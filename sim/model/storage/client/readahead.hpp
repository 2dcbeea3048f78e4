// What a client fetches beyond what was asked for. Each object follows one reader of one file.
#pragma once

#include <vector>

#include "model/storage/client/page_cache.hpp"

namespace forerun::model {

// Linux's rules, which FUSE and local disks go by. A miss fetches only what was asked for, unless it
// continues the reader's last page or window, or many pages before it are cached. Then a window opens, which
// grows four- or twofold up to the limit, and the next is sent for when the reader reaches the window's
// marker.
class LinuxReadahead {
 public:
  // `asked` begins with the missing page, and `history` pages before that are cached.
  Pages on_miss(Pages asked, Page history, Page limit);
  Pages on_marker(Page limit);

  Page marker() const { return marker_; }
  void end_read(Page last) { previous_ = last; }

 private:
  Pages open(Pages asked, Page size, Page ahead, Page limit);

  Pages window_;
  Page marker_ = -1;
  Page previous_ = -1;
};

// Lustre's rules, which stand for GPFS's too. A read within 8 pages of the last one's end is sequential, and
// the window then grows by one request for each that is consumed. A stride that repeats fetches the pieces to
// come.
class StreamReadahead {
 public:
  std::vector<Pages> after(Pages read, Page request, Page limit);

 private:
  Pages previous_{-1, -1};
  Page window_ = 0;
  Page fetched_to_ = 0;
  Page stride_ = 0;
  int repeats_ = 0;
};

}  // namespace forerun::model
