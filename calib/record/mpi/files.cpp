// Records MPI-IO. Each read and write is recorded as the program requested it, followed by the file calls
// that the library made.
#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "communicators.hpp"
#include "datatypes.hpp"

namespace forerun::record {
namespace {

struct OpenFile {
  Field id;
  std::string path;
  Communicator group;
};

auto& open_files = *new Table<MPI_File, OpenFile>;

// ROMIO takes a driver's name in front, as in "lustre:/scratch/out".
std::string path_of(const char* name) {
  const char* colon = name != nullptr ? std::strpbrk(name, ":/") : nullptr;
  return own_path(AT_FDCWD, colon != nullptr && *colon == ':' ? colon + 1 : name);
}

std::string text_of(MPI_Info hints) {
  std::string text;
  int count = 0;
  if (hints != MPI_INFO_NULL) PMPI_Info_get_nkeys(hints, &count);
  for (int i = 0; i < count; ++i) {
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    std::array<char, MPI_MAX_INFO_VAL + 1> value{};
    int is_set = 0;
    PMPI_Info_get_nthkey(hints, i, key.data());
    PMPI_Info_get(hints, key.data(), MPI_MAX_INFO_VAL, value.data(), &is_set);
    text.append(key.data()).append("=").append(value.data()).append("\n");
  }
  return text;
}

// Records which library the environment selects, the hints that it gives to that library, and whether several
// threads may call it.
void record_environment() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): MPI itself reads the environment
    return std::string(value != nullptr ? value : "");
  };
  int level = 0;
  PMPI_Query_thread(&level);
  std::string hints = level == MPI_THREAD_MULTIPLE ? "threads=multiple\n" : "";
#ifdef OPEN_MPI
  if (const auto chosen = variable("OMPI_MCA_io"); !chosen.starts_with("romio") && chosen != "^ompio") {
    for (const auto& [key, name] : {std::pair("cb_nodes=", "OMPI_MCA_io_ompio_num_aggregators"),
                                    {"cb_buffer_size=", "OMPI_MCA_io_ompio_bytes_per_agg"}}) {
      if (!variable(name).empty()) hints += key + variable(name) + "\n";
    }
    return process->journal.add_fact("mpi_io", "ompio\n" + hints);
  }
#endif
  if (std::FILE* file = std::fopen(variable("ROMIO_HINTS").c_str(), "re")) {
    std::array<char, 256> line{};
    std::array<char, 64> key{};
    std::array<char, 64> value{};
    while (std::fgets(line.data(), line.size(), file) != nullptr) {
      if (std::sscanf(line.data(), "%63s %63s", key.data(), value.data()) == 2 && key[0] != '#')
        hints.append(key.data()).append("=").append(value.data()).append("\n");
    }
    std::fclose(file);
  }
  process->journal.add_fact("mpi_io", "romio\n" + hints);
}

void open_file(Call& call, MPI_Comm among, const char* name, int mode, MPI_Info hints,
               const MPI_File* handle) {
  const auto path = path_of(name);
  if (path.empty() || among == MPI_COMM_NULL) return;
  process->files.open_in_mpi(path);
  const auto parent = communicator_of(among);
  record_agreement(call, parent);
  if (!succeeds(call)) return process->files.close_in_mpi(path);
  const auto group = duplicate_of(parent);
  static std::once_flag once;
  std::call_once(once, record_environment);
  const std::array<Field, 3> fields{process->files.id_of(path), group->id, (mode & MPI_MODE_RDONLY) != 0};
  open_files.put(*handle, {process->journal.define(Kind::mpi_file, fields, text_of(hints)), path, group});
}

// Open MPI and ROMIO both synchronise the ranks in these calls.
void synchronise(Call& call, MPI_File handle) {
  const auto file = open_files.find(handle);
  if (succeeds(call) && file) record_agreement(call, file->group);
}

void close_file(Call& call, const MPI_File* handle) {
  const MPI_File before = *handle;
  const auto file = open_files.find(before);
  if (!file) return;
  open_files.erase(before);
  if (succeeds(call)) record_agreement(call, file->group);
  process->files.close_in_mpi(file->path);
}

void delete_file(Call& call, const char* name) {
  const auto path = path_of(name);
  call.forward();
  if (!path.empty()) call.write(Kind::metadata, {process->files.id_of(path), 0});
}

void set_view(Call& call, MPI_File handle, MPI_Offset displacement, MPI_Datatype unit, MPI_Datatype type,
              Skip, MPI_Info hints) {
  synchronise(call, handle);
  const auto file = open_files.find(handle);
  if (!file || !succeeds(call)) return;
  std::vector<Field> fields{file->id, displacement, size_of(1, unit)};
  append_datatype(fields, type);
  call.write(Kind::view, fields, text_of(hints));
}

void set_hints(Call& call, MPI_File handle, MPI_Info hints) {
  synchronise(call, handle);
  if (const auto file = open_files.find(handle); file && succeeds(call))
    call.write(Kind::hints, {file->id}, text_of(hints));
}

// The function's name says which of its many forms it is. An offset counts the view's units.
template <class Count>
void transfer(Call& call, MPI_File handle) {
  const auto file = open_files.find(handle);
  if (!file) return;
  const auto is = [name = std::string_view(call.name)](std::string_view part) {
    return name.find(part) != std::string_view::npos;
  };
  MPI_Offset offset = is("_at") ? call.words[1] : traces::native::none;
  if (!is("_at") && !is("_shared") && !is("_ordered")) PMPI_File_get_position(handle, &offset);
  const int count_at = is("_at") ? 3 : 2;
  const auto type = from_word<MPI_Datatype>(call.words[count_at + 1]);
  if (type == MPI_DATATYPE_NULL) return;
  const bool is_collective = is("_all") || is("_ordered");
  std::vector<Field> fields{file->id, is("write"), is_collective, offset,
                            size_of(from_word<Count>(call.words[count_at]), type)};
  if (is_derived(type)) append_datatype(fields, type);
  call.write(Kind::mpi_access, fields);
  if (is_collective && !is("File_i")) record_agreement(call, file->group);
  call.forward();
  call.write(Kind::done, {});
}

}  // namespace

void add_file_handlers(Handlers& all) {
  all.insert({{"File_open", with_arguments<open_file>},
              {"File_close", with_arguments<close_file>},
              {"File_delete", with_arguments<delete_file>},
              {"File_set_view", with_arguments<set_view>},
              {"File_set_info", with_arguments<set_hints>}});
  for (const char* name :
       {"File_set_size", "File_preallocate", "File_sync", "File_set_atomicity", "File_seek_shared"})
    all[name] = with_arguments<synchronise>;
  for (const std::string verb : {"File_read", "File_write", "File_iread", "File_iwrite"}) {
    for (const char* form : {"", "_at", "_all", "_at_all", "_shared", "_ordered", "_all_begin",
                             "_at_all_begin", "_ordered_begin"}) {
      all[verb + form] = with_arguments<transfer<int>>;
      all[verb + form + "_c"] = with_arguments<transfer<MPI_Count>>;
    }
    for (const char* form : {"_all_end", "_at_all_end", "_ordered_end"}) all[verb + form] = [](Call&) {};
  }
}

}  // namespace forerun::record
