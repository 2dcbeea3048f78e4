// An HDF5 identifier that is checked when it is made, and closed at the end of its scope.
#pragma once

#include <hdf5.h>

#include "../files.hpp"

namespace bench {

inline void require(std::int64_t status, const char* what) {
  if (status < 0) fail(std::string("HDF5 cannot ") + what);
}

class Handle {
 public:
  Handle(hid_t id, const char* what) : id_(id) { require(id, what); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

using Extents = std::vector<hsize_t>;

inline hid_t space_of(const Extents& extents) {
  return H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr);
}

// Moves a box between a dataset and a buffer that holds only that box.
inline void transfer(hid_t dataset, hid_t type, const Extents& corner, const Extents& extents, void* buffer,
                     bool writes, hid_t how = H5P_DEFAULT) {
  const Handle in_file(H5Dget_space(dataset), "describe a dataset");
  const Handle in_memory(space_of(extents), "describe a buffer");
  require(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner.data(), nullptr, extents.data(), nullptr),
          "select a box");
  require(writes ? H5Dwrite(dataset, type, in_memory, in_file, how, buffer)
                 : H5Dread(dataset, type, in_memory, in_file, how, buffer),
          writes ? "write" : "read the dataset; the filter's plugin may be missing");
}

}  // namespace bench
