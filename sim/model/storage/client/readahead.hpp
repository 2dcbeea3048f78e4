// Readahead algorithms, which decide what a client fetches beyond a request. Each object follows one reader
// of one file.
#pragma once

#include <vector>

#include "model/storage/client/page_cache.hpp"

namespace forerun::model {

// Linux's algorithm, which FUSE and local disks use. A miss fetches only the requested pages, unless it
// continues the reader's last page or window, or many pages before it are cached. In those cases a window
// opens. Windows grow by a factor of four or two up to the limit, and the next one is fetched when the reader
// reaches the current window's marker.
class LinuxReadahead {
 public:
  // `requested` begins with the missing page, and `history` pages before that are cached.
  Pages on_miss(Pages requested, Page history, Page limit);
  Pages on_marker(Page limit);

  Page marker() const { return marker_; }
  void end_read(Page last) { previous_ = last; }

 private:
  Pages open(Pages requested, Page size, Page ahead, Page limit);

  Pages window_;
  Page marker_ = -1;
  Page previous_ = -1;
};

// Lustre's algorithm, which is also used for GPFS. A read within 8 pages of the previous read's end is
// sequential, and the window then grows by one request for each request that is consumed. A repeated stride
// prefetches the following pieces.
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
