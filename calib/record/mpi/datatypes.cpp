#include "datatypes.hpp"

#include <algorithm>

namespace forerun::record {
namespace {

// A trace stores the index in this list. Any other constructor counts as a basic type.
constexpr std::array<int, 13> constructors{
    MPI_COMBINER_NAMED,          MPI_COMBINER_DUP,     MPI_COMBINER_CONTIGUOUS, MPI_COMBINER_VECTOR,
    MPI_COMBINER_HVECTOR,        MPI_COMBINER_INDEXED, MPI_COMBINER_HINDEXED,   MPI_COMBINER_INDEXED_BLOCK,
    MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,  MPI_COMBINER_SUBARRAY,   MPI_COMBINER_DARRAY,
    MPI_COMBINER_RESIZED};

struct Envelope {
  explicit Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4  // the older call is an error on a type that was built with large counts
    std::array<MPI_Count, 4> counts{};
    PMPI_Type_get_envelope_c(type, counts.data(), &counts[1], &counts[2], &counts[3], &constructor);
    has_large_counts = counts[2] > 0;
    if (has_large_counts) return;
#endif
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &constructor);
  }

  bool is_basic() const {
    return std::find(constructors.begin() + 1, constructors.end(), constructor) == constructors.end();
  }

  int integers = 0;
  int addresses = 0;
  int types = 0;
  int constructor = 0;
  bool has_large_counts = false;
};

void rename_constants(int constructor, std::vector<int>& integers) {
  if (constructor != MPI_COMBINER_SUBARRAY && constructor != MPI_COMBINER_DARRAY) return;
  integers.back() = integers.back() == MPI_ORDER_C ? 0 : 1;
  for (int i = 0, dimensions = integers[2]; constructor == MPI_COMBINER_DARRAY && i < dimensions; ++i) {
    int& distribution = integers[3 + dimensions + i];
    int& block = integers[3 + 2 * dimensions + i];
    distribution = distribution == MPI_DISTRIBUTE_BLOCK ? 0 : distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : 2;
    if (block == MPI_DISTRIBUTE_DFLT_DARG) block = -1;
  }
}

}  // namespace

bool is_derived(MPI_Datatype type) {
  return !Envelope(type).is_basic();
}

void append_datatype(std::vector<Field>& fields, MPI_Datatype type) {
  const Envelope envelope(type);
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  PMPI_Type_get_extent_x(type, &lower_bound, &extent);
  if (envelope.is_basic() || envelope.has_large_counts) {
    fields.insert(fields.end(), {envelope.is_basic() ? 0 : traces::native::none, size_of(1, type),
                                 lower_bound, extent, 0, 0, 0});
    return;
  }
  std::vector<int> integers(envelope.integers);
  std::vector<MPI_Aint> addresses(envelope.addresses);
  std::vector<MPI_Datatype> parts(envelope.types);
  PMPI_Type_get_contents(type, envelope.integers, envelope.addresses, envelope.types, integers.data(),
                         addresses.data(), parts.data());
  rename_constants(envelope.constructor, integers);
  fields.insert(fields.end(), {std::ranges::find(constructors, envelope.constructor) - constructors.begin(),
                               size_of(1, type), lower_bound, extent, envelope.integers, envelope.addresses,
                               envelope.types});
  fields.insert(fields.end(), integers.begin(), integers.end());
  fields.insert(fields.end(), addresses.begin(), addresses.end());
  for (auto& part : parts) {
    append_datatype(fields, part);
    if (!Envelope(part).is_basic()) PMPI_Type_free(&part);
  }
}

}  // namespace forerun::record
