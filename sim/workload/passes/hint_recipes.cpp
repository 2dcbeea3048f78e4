#include "workload/passes/hint_recipes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forerun::workload {
namespace {

// OMPIO reads no file of hints, and has parameters instead. Open MPI uses its ROMIO only if OMPIO is
// excluded, and other libraries ignore that variable.
std::string environment_line(const HintList& hints, IoHints::Library library, bool is_cray) {
  std::string text;
  for (const auto& [key, value] : hints) {
    text += library == IoHints::Library::ompio
                ? fmt::format(" OMPI_MCA_io_ompio_{}={}",
                              key == "cb_nodes" ? "num_aggregators" : "bytes_per_agg", value)
            : is_cray ? fmt::format(":{}={}", key, value)
                      : fmt::format("{} {}\\n", key, value);
  }
  if (library == IoHints::Library::ompio) return "export OMPI_MCA_io=ompio" + text;
  if (is_cray) return fmt::format("export MPICH_MPIIO_HINTS='*{}'", text);
  return fmt::format("printf '{}' > hints; export ROMIO_HINTS=$PWD/hints OMPI_MCA_io=^ompio", text);
}

}  // namespace

HintList hints_obeyed_by(const IoHints& hints, IoHints::Library library, bool is_cray) {
  HintList list;
  const auto add_number = [&](const char* key, std::int64_t number) {
    if (number > 0) list.emplace_back(key, std::to_string(number));
  };
  add_number("cb_nodes", hints.aggregators);
  add_number("cb_buffer_size", byte_count(hints.buffer));
  if (library == IoHints::Library::ompio) return list;
  if (hints.per_node != 0 && !is_cray)
    list.emplace_back("cb_config_list",
                      hints.per_node == IoHints::every_rank ? "*:*" : fmt::format("*:{}", hints.per_node));
  add_number(is_cray ? "cray_cb_nodes_multiplier" : "romio_lustre_co_ratio", hints.per_target);
  add_number("ind_rd_buffer_size", byte_count(hints.read_sieve));
  add_number("ind_wr_buffer_size", byte_count(hints.write_sieve));
  for (const auto& [key, use] : {std::pair("romio_cb_read", hints.gathers_reads),
                                 {"romio_cb_write", hints.gathers_writes},
                                 {"romio_ds_read", hints.sieves_reads},
                                 {"romio_ds_write", hints.sieves_writes}}) {
    if (use != IoHints::Use::automatic)
      list.emplace_back(key, use == IoHints::Use::enable ? "enable" : "disable");
  }
  return list;
}

// A hint that the program sets itself overrides the environment, so only a change of the program changes it.
std::vector<std::string> hint_recipes(const FileSet& files, IoHints::Library library, bool is_cray) {
  const auto own = hints_obeyed_by(files.own_hints, library, is_cray);
  const auto wanted = hints_obeyed_by(files.hints, library, is_cray);
  std::vector<std::string> lines;
  HintList from_environment;
  for (const auto& hint : wanted) {
    const auto in_program = std::ranges::find(own, hint.first, &HintList::value_type::first);
    if (in_program == own.end()) {
      from_environment.push_back(hint);
    } else if (*in_program != hint) {
      lines.push_back(fmt::format(R"(# the program sets this hint itself: MPI_Info_set(info, "{}", "{}"))",
                                  hint.first, hint.second));
    }
  }
  for (const auto& [key, value] : own) {
    if (std::ranges::count(wanted, key, &HintList::value_type::first) == 0)
      lines.push_back(fmt::format("# remove the hint {} from the program", key));
  }
  if (!from_environment.empty() ||
      (files.own_hints.recorded == IoHints::Library::ompio && library != IoHints::Library::ompio && !is_cray))
    lines.insert(lines.begin(), environment_line(from_environment, library, is_cray));
  return lines;
}

std::vector<Recipe> access_recipes(const AccessChanges& changes) {
  std::vector<Recipe> lines;
  if (changes.is_shared)
    lines.push_back({*changes.is_shared
                         ? "# let the ranks open one file, and put their data side by side in it"
                         : "# let each rank open a file of its own, and put its data there without gaps"});
  if (changes.is_collective)
    lines.push_back(
        {*changes.is_collective
             ? "# use collective calls: MPI_File_write_at_all, H5FD_MPIO_COLLECTIVE, or h5py's "
               "dataset.collective"
             : "# use independent calls: MPI_File_write_at, H5FD_MPIO_INDEPENDENT, or h5py's default"});
  if (changes.alignment > 1)
    lines.push_back({fmt::format(
        "# start each rank's data at a multiple of {0}; in HDF5, H5Pset_alignment(file_access, 1, {0})",
        changes.alignment)});
  return lines;
}

}  // namespace forerun::workload
