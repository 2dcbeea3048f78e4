// Makes the MPI-IO calls that its arguments list, with one argument for each rank. Offsets and sizes count
// integers.
#include <mpi.h>

#include <sstream>
#include <string>
#include <vector>

namespace {

int take(std::istream& in) {
  int number = 0;
  in >> number;
  return number;
}

std::vector<int> take(std::istream& in, int count) {
  std::vector<int> numbers(count);
  for (int& number : numbers) in >> number;
  return numbers;
}

// A constructor's name is followed by its old type, and then by its other arguments.
MPI_Datatype take_type(std::istream& in) {
  std::string name;
  in >> name;
  if (name == "int") return MPI_INT;
  MPI_Datatype old = take_type(in);
  MPI_Datatype type{};
  const int count = take(in);
  if (name == "contiguous") MPI_Type_contiguous(count, old, &type);
  if (name == "resized") MPI_Type_create_resized(old, 0, count * MPI_Aint{sizeof(int)}, &type);
  if (name == "vector") {
    const auto block = take(in, 2);
    MPI_Type_vector(count, block[0], block[1], old, &type);
  }
  if (name == "indexed") {
    const auto lengths = take(in, count);
    MPI_Type_indexed(count, lengths.data(), take(in, count).data(), old, &type);
  }
  if (name == "subarray" || name == "darray") {
    const int order = take(in) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    const auto extents = take(in, count);
    const auto blocks = take(in, count);
    const auto places = take(in, count);  // the corner, or the grid of processes
    if (name == "subarray") {
      MPI_Type_create_subarray(count, extents.data(), blocks.data(), places.data(), order, old, &type);
    } else {
      const auto job = take(in, 2);
      std::vector<int> kinds;
      std::vector<int> arguments;
      for (const int block : blocks) {
        kinds.push_back(block == 0 ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_CYCLIC);
        arguments.push_back(block == 0 ? MPI_DISTRIBUTE_DFLT_DARG : block);
      }
      MPI_Type_create_darray(job[0], job[1], count, extents.data(), kinds.data(), arguments.data(),
                             places.data(), order, old, &type);
    }
  }
  MPI_Type_commit(&type);
  return type;
}

void use_file(const std::string& name, std::istream& in) {
  const bool is_shared = take(in) != 0;
  MPI_Info hints{};
  MPI_Info_create(&hints);
  for (int left = take(in); left > 0; --left) {
    std::string key;
    std::string value;
    in >> key >> value;
    MPI_Info_set(hints, key.c_str(), value.c_str());
  }
  MPI_File file{};
  MPI_File_open(is_shared ? MPI_COMM_WORLD : MPI_COMM_SELF, name.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR,
                hints, &file);
  const MPI_Offset displacement = take(in) * MPI_Offset{sizeof(int)};
  MPI_File_set_view(file, displacement, MPI_INT, take_type(in), "native", MPI_INFO_NULL);
  for (int left = take(in); left > 0; --left) {
    const bool writes = take(in) != 0;
    const bool is_collective = take(in) != 0;
    const int offset = take(in);
    const int count = take(in);
    std::vector<int> data(count + 1);
    if (writes) {
      (is_collective ? MPI_File_write_at_all : MPI_File_write_at)(file, offset, data.data(), count, MPI_INT,
                                                                  MPI_STATUS_IGNORE);
    } else {
      (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file, offset, data.data(), count, MPI_INT,
                                                                MPI_STATUS_IGNORE);
    }
  }
  MPI_File_close(&file);
}

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  std::istringstream in(argv[1 + rank]);
  for (std::string name; in >> name;) use_file(name, in);
  MPI_Finalize();
}
