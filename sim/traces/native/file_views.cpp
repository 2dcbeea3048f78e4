#include "traces/native/file_views.hpp"

#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {

void FileViews::set(const Record& record) {
  const auto& f = record.fields;
  auto type = decode_datatype(f.subspan(3));
  const bool is_contiguous =
      type && type->is_contiguous() && type->blocks.shape() == std::vector<Field>{0, type->extent};
  views_.insert_or_assign(f[0], FileView{f[1], f[2], std::move(type), is_contiguous});
}

bool FileViews::has_contiguous_type(Field mpi_file) const {
  const auto found = views_.find(mpi_file);
  return found == views_.end() || found->second.is_contiguous;
}

std::optional<std::vector<Field>> FileViews::shape_of(const Record& access) const {
  constexpr Field max_bytes = Field{1} << 58U;
  const Field offset = checked_range(access.fields[3], 0, max_bytes);
  const Field bytes = checked_range(access.fields[4], 0, max_bytes);
  const auto found = views_.find(access.fields[0]);
  if (found == views_.end()) return std::vector{offset, bytes};
  const auto& [displacement, unit, type, is_contiguous] = found->second;
  if (!type || unit <= 0 || offset > max_bytes / unit) return std::nullopt;
  return shape_of_access(*type, displacement, offset * unit, bytes);
}

std::set<std::string> files_without_views(const ProcessRankMap& rank_map) {
  std::set<std::string> found;
  for (const auto& process : rank_map.processes) {
    if (!process.sets_file_views) continue;
    FileViews views;
    std::map<Field, std::string> paths;
    std::map<Field, Field> files;  // by MPI file
    Archive::read(*process.part, [&](const Record& record) {
      const auto& f = record.fields;
      if (record.kind == Kind::file) paths[f[0]] = record.text;
      if (record.kind == Kind::mpi_file) files[f[0]] = f[1];
      if (record.kind == Kind::view) views.set(record);
      if (record.kind == Kind::mpi_access && f[3] >= 0 && !views.shape_of(record))
        found.insert(find_definition(paths, find_definition(files, f[0])));
    });
  }
  return found;
}

}  // namespace forerun::traces::native
