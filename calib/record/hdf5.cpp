// Records the dataset and the selection of each read and write through HDF5 1.10 or later. The hooks query
// the library that the program has loaded, and only for data that the library has in memory.
#include <fcntl.h>

#include <vector>

#include "hook.hpp"
#include "process.hpp"

namespace forerun::record {
namespace {

using Handle = std::int64_t;
using Numbers = std::vector<Field>;

// HDF5's own constants.
constexpr Handle whole_or_default = 0;
constexpr int chunked = 2;
constexpr int points_selected = 1;
constexpr int hyperslab_selected = 2;
constexpr int nothing_selected = 0;

// The `form` of a selection record.
enum Form : Field { whole, regular, blocks, points, bounds, empty };
constexpr Field max_listed = 4096;

class Library {
 public:
  explicit Library(const Call& call) : anchor_(call.target()) {}

  // A function that this build lacks returns -1, as one that fails does.
  template <class Result = int, class... Arguments>
  Result ask(const char* name, Arguments... arguments) const {
    auto* const function = std::bit_cast<Result (*)(Arguments...)>(find_beside(name, anchor_));
    return function != nullptr ? function(arguments...) : -1;
  }

  std::string name_of(const char* getter, Handle object) const {
    std::string name(std::max<ssize_t>(ask<ssize_t>(getter, object, nullptr, std::size_t{0}), 0), '\0');
    ask<ssize_t>(getter, object, name.data(), name.size() + 1);
    return name;
  }

  Numbers extents_of(Handle space) const {
    Numbers extents(std::max(ask("H5Sget_simple_extent_ndims", space), 0));
    ask("H5Sget_simple_extent_dims", space, extents.data(), nullptr);
    return extents;
  }

 private:
  const void* anchor_;
};

// Closes what a query has opened.
class Opened {
 public:
  Opened(const Library& library, const char* getter, Handle of)
      : library_(library), handle_(library.ask<Handle>(getter, of)) {}
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened() {
    if (handle_ > 0) library_.ask("H5Idec_ref", handle_);
  }
  operator Handle() const { return handle_; }

 private:
  const Library& library_;
  Handle handle_;
};

void append(Numbers& to, const Numbers& more) {
  to.insert(to.end(), more.begin(), more.end());
}

void add_filters(Numbers& fields, const Library& library, Handle creation) {
  for (int i = 0, count = library.ask("H5Pget_nfilters", creation); i < count; ++i) {
    std::array<unsigned, 16> settings{};
    std::size_t used = settings.size();
    unsigned flags = 0;
    fields.push_back(library.ask("H5Pget_filter2", creation, i, &flags, &used, settings.data(),
                                 std::size_t{0}, nullptr, nullptr));
    used = std::min(used, settings.size());
    fields.push_back(static_cast<Field>(used));
    fields.insert(fields.end(), settings.begin(), settings.begin() + used);
  }
}

Field define_dataset(const Library& library, Handle dataset, const Numbers& extents) {
  const auto path = own_path(AT_FDCWD, library.name_of("H5Fget_name", dataset).c_str());
  if (path.empty()) return traces::native::none;
  const Handle creation = library.ask<Handle>("H5Dget_create_plist", dataset);
  const int layout = library.ask("H5Pget_layout", creation);
  Numbers chunk(extents.size());
  Field cache_slots = 0;
  Field cache_bytes = 0;
  if (layout == chunked) {
    library.ask("H5Pget_chunk", creation, static_cast<int>(chunk.size()), chunk.data());
    const Opened access(library, "H5Dget_access_plist", dataset);
    library.ask("H5Pget_chunk_cache", Handle{access}, &cache_slots, &cache_bytes, nullptr);
  }
  const Opened type(library, "H5Dget_type", dataset);
  Numbers fields{process->files.id_of(path),
                 library.ask<Field>("H5Tget_size", Handle{type}),
                 layout,
                 layout == chunked ? traces::native::none : library.ask<Field>("H5Dget_offset", dataset),
                 cache_bytes,
                 cache_slots,
                 std::ssize(extents)};
  append(fields, extents);
  append(fields, chunk);
  add_filters(fields, library, creation);
  library.ask("H5Pclose", creation);
  return process->journal.define(Kind::dataset, fields, library.name_of("H5Iget_name", dataset));
}

Field id_of(const Library& library, Handle dataset, const Numbers& extents) {
  constexpr std::size_t max_cached = 4096;
  auto key = extents;
  key.push_back(dataset);
  auto& [mutex, ids] = process->datasets;
  std::unique_lock lock(mutex);
  if (const auto found = ids.find(key); found != ids.end()) return found->second;
  lock.unlock();  // the library has a lock of its own
  const Field id = define_dataset(library, dataset, extents);
  lock.lock();
  if (ids.empty()) {
    std::array<unsigned, 3> version{};
    library.ask("H5get_libversion", version.data(), &version[1], &version[2]);
    process->journal.add_fact("hdf5", std::to_string(version[0]) + "." + std::to_string(version[1]) + "." +
                                          std::to_string(version[2]));
  }
  if (ids.size() == max_cached) ids.clear();
  return ids[key] = id;
}

// Returns the form of a selection, followed by its numbers.
Numbers shape_of(const Library& library, Handle space, std::size_t dimensions) {
  const int type = library.ask("H5Sget_select_type", space);
  if (type != points_selected && type != hyperslab_selected)
    return {type == nothing_selected ? empty : whole};
  Numbers shape;
  const auto make_room = [&](Form form, Field rows) {
    shape.assign(1 + rows * dimensions, form);
    return shape.data() + 1;
  };
  if (type == hyperslab_selected && library.ask("H5Sis_regular_hyperslab", space) > 0) {
    Field* const start = make_room(regular, 4);
    library.ask("H5Sget_regular_hyperslab", space, start, start + dimensions, start + 2 * dimensions,
                start + 3 * dimensions);
    return shape;
  }
  const auto count = library.ask<Field>(
      type == points_selected ? "H5Sget_select_elem_npoints" : "H5Sget_select_hyper_nblocks", space);
  if (count > max_listed) {
    Field* const first = make_room(bounds, 2);
    library.ask("H5Sget_select_bounds", space, first, first + dimensions);
  } else if (type == points_selected) {
    library.ask("H5Sget_select_elem_pointlist", space, Field{0}, count,
                make_room(points, std::max<Field>(count, 0)));
  } else {
    library.ask("H5Sget_select_hyper_blocklist", space, Field{0}, count,
                make_room(blocks, 2 * std::max<Field>(count, 0)));
  }
  return shape;
}

// All queries come before the call, because a query clears the errors that the program may want to read after
// the call.
template <bool Writes>
void transfer(Call& call, Handle dataset, Skip, Skip, Handle selection, Handle settings) {
  const Library library(call);
  if (library.ask("H5Iis_valid", dataset) <= 0) return;
  this_thread.stop_clock();
  const Opened space(library, "H5Dget_space", dataset);
  if (space < 0) return;
  const auto extents = library.extents_of(space);
  const Field id = id_of(library, dataset, extents);
  if (id == traces::native::none) return;
  if (selection == whole_or_default || library.ask("H5Iis_valid", selection) <= 0) selection = space;
  int is_collective = 0;
  if (settings != whole_or_default) library.ask("H5Pget_dxpl_mpio", settings, &is_collective);
  Numbers fields{id, Writes, is_collective, library.ask<Field>("H5Sget_select_npoints", selection)};
  append(fields, shape_of(library, selection, library.extents_of(selection).size()));
  call.write(Kind::selection, fields);
}

bool is_filled(const Library& library, Handle dataset) {
  constexpr int never = 1;
  const Opened creation(library, "H5Dget_create_plist", dataset);
  int time = 0;
  library.ask("H5Pget_fill_time", Handle{creation}, &time);
  return time != never;
}

// Parallel HDF5 allocates and fills the space of a dataset when the dataset is created or extended. One
// record precedes the file calls for that, and another follows them and names the dataset.
template <bool Creates>
void allocate(Call& call, Handle object) {
  const Library library(call);
  if (library.ask("H5Iis_valid", object) <= 0 ||
      !process->files.is_open_in_mpi(own_path(AT_FDCWD, library.name_of("H5Fget_name", object).c_str())))
    return;
  this_thread.stop_clock();
  call.write(Kind::allocation, {});
  this_thread.start_clock();
  const Handle result = Creates ? call.forward<Handle>() : call.forward();
  this_thread.stop_clock();
  if (result < 0) return call.write(Kind::allocation, {traces::native::none, 0});
  const Handle dataset = Creates ? result : object;
  const Opened space(library, "H5Dget_space", dataset);
  call.write(Kind::allocation,
             {id_of(library, dataset, library.extents_of(space)), is_filled(library, dataset)});
}

// h5py writes a dataset first, and then gives it its name.
void link_object(Call& call, Handle object) {
  if (call.forward() < 0) return;
  std::vector<Field> ids;
  {
    const std::lock_guard lock(process->datasets.mutex);
    for (const auto& [key, id] : process->datasets.ids) {
      if (key.back() == object && id != traces::native::none) ids.push_back(id);
    }
  }
  for (const Field id : ids)
    process->journal.add({Kind::link, {&id, 1}, Library(call).name_of("H5Iget_name", object)});
}

// The library's own work, such as unpacking chunks, is compute.
template <auto Describe>
void with_calls_beneath(Call& call) {
  with_arguments<Describe>(call);
  if (!call.has_written()) return;
  this_thread.start_clock();
  call.forward();
  this_thread.stop_clock();
  call.write(Kind::done, {});
}

}  // namespace

FORERUN_HOOK(H5Dcreate1, allocate<true>)
FORERUN_WIDE_HOOK(H5Dcreate2, with_arguments<allocate<true>>)
FORERUN_HOOK(H5Dcreate_anon, allocate<true>)
FORERUN_HOOK(H5Dset_extent, allocate<false>)
FORERUN_HOOK(H5Olink, link_object)
FORERUN_HOOK(H5Dread, with_calls_beneath<transfer<false>>)
FORERUN_HOOK(H5Dwrite, with_calls_beneath<transfer<true>>)

}  // namespace forerun::record
