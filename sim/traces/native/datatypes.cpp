#include "traces/native/datatypes.hpp"

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/view.hpp"
#include "traces/native/fields.hpp"

namespace forerun::traces::native {
namespace {

enum class Constructor : std::uint8_t {
  basic,
  dup,
  contiguous,
  vector,
  hvector,
  indexed,
  hindexed,
  indexed_block,
  hindexed_block,
  structure,
  subarray,
  darray,
  resized
};

// The arguments of a constructor, as MPI_Type_get_contents returns them.
struct Contents {
  Fields integers;
  Fields addresses;
  std::vector<Datatype> types;

  Field integer(Field at) const {
    return checked_int(integers[checked_range(at, 0, std::ssize(integers) - 1)],
                       std::numeric_limits<int>::min());
  }
  Field address(Field at) const { return addresses[checked_range(at, 0, std::ssize(addresses) - 1)]; }
  const Datatype& type(Field at = 0) const { return types[checked_range(at, 0, std::ssize(types) - 1)]; }
};

Blocks repeated(const Blocks& blocks, Field count, Field stride, Field shift = 0) {
  Blocks result;
  result.add(blocks, shift, count, stride);
  return result;
}

Blocks vector_blocks(const Contents& contents, bool counts_bytes) {
  const auto& [element, extent] = contents.type();
  return repeated(repeated(element, contents.integer(1), extent), contents.integer(0),
                  counts_bytes ? contents.address(0) : Blocks::advanced(0, contents.integer(2), extent));
}

// Handles the four indexed constructors and struct.
Blocks listed_blocks(const Contents& contents, Constructor constructor) {
  using enum Constructor;
  const Field count = contents.integer(0);
  const bool has_one_length = constructor == indexed_block || constructor == hindexed_block;
  const bool counts_elements = constructor == indexed || constructor == indexed_block;
  Blocks result;
  for (Field i = 0; i < count; ++i) {
    const auto& [element, extent] = contents.type(constructor == structure ? i : 0);
    const Field shift =
        counts_elements ? Blocks::advanced(0, contents.integer(1 + (has_one_length ? 1 : count) + i), extent)
                        : contents.address(i);
    result.add(element, shift, contents.integer(has_one_length ? 1 : 1 + i), extent);
  }
  return result;
}

// Builds an array from its fastest-varying dimension outwards. The array's extents start at the integer
// `extents_at`, and its order is the last integer. `select` takes a dimension, the blocks of one index of
// that dimension and the distance between two indices.
Blocks array_blocks(const Contents& contents, Field extents_at, const auto& select) {
  const Field dimensions = contents.integer(extents_at - 1);
  const bool is_fortran = contents.integers.back() != 0;
  auto [blocks, stride] = contents.type();
  for (Field step = 0; step < dimensions; ++step) {
    const Field dimension = is_fortran ? step : dimensions - 1 - step;
    blocks = select(dimension, blocks, stride);
    stride = Blocks::advanced(0, contents.integer(extents_at + dimension), stride);
  }
  return std::move(blocks);
}

Blocks subarray_blocks(const Contents& contents) {
  const Field dimensions = contents.integer(0);
  return array_blocks(contents, 1, [&](Field dimension, const Blocks& inner, Field stride) {
    return repeated(inner, contents.integer(1 + dimensions + dimension), stride,
                    Blocks::advanced(0, contents.integer(1 + 2 * dimensions + dimension), stride));
  });
}

// Every distribution deals out blocks of indices in turn. The grid of processes is in C order.
Blocks darray_blocks(const Contents& contents) {
  constexpr Field cyclic = 1;
  constexpr Field undistributed = 2;
  const Field dimensions = contents.integer(2);
  const auto argument = [&](Field list, Field dimension) {
    return contents.integer(3 + list * dimensions + dimension);
  };
  return array_blocks(contents, 3, [&](Field dimension, const Blocks& inner, Field stride) {
    const auto processes_along = [&](Field axis) { return Field{checked_int(argument(3, axis), 1)}; };
    Field position = checked_int(contents.integer(1));
    for (Field later = dimensions - 1; later > dimension; --later) position /= processes_along(later);
    const Field processes = processes_along(dimension);
    const Field extent = checked_int(argument(0, dimension), 1);
    const Field distribution = argument(1, dimension);
    const Field length = distribution == undistributed ? extent
                         : argument(2, dimension) > 0  ? argument(2, dimension)
                         : distribution == cyclic      ? 1
                                                       : divide_up(extent, processes);
    const Field first = position % processes * length;
    const Field period = processes * length;
    const Field whole = extent < first + length ? 0 : (extent - first - length) / period + 1;
    const Field last = first + whole * period;
    auto result = repeated(repeated(inner, length, stride), whole, Blocks::advanced(0, period, stride),
                           Blocks::advanced(0, first, stride));
    result.add(inner, Blocks::advanced(0, last, stride), extent - last, stride);
    return result;
  });
}

Blocks constructed_blocks(const Contents& contents, Constructor constructor) {
  using enum Constructor;
  switch (constructor) {
    case dup:
    case resized: return contents.type().blocks;
    case contiguous: return repeated(contents.type().blocks, contents.integer(0), contents.type().extent);
    case vector:
    case hvector: return vector_blocks(contents, constructor == hvector);
    case subarray: return subarray_blocks(contents);
    case darray: return darray_blocks(contents);
    default: return listed_blocks(contents, constructor);
  }
}

Datatype take_datatype(Fields& rest, int depth) {
  constexpr int max_depth = 100;
  const auto take = [&](Field count) {
    if (count < 0 || count > std::ssize(rest)) throw Malformed("a datatype lacks fields");
    return std::exchange(rest, rest.subspan(count)).first(count);
  };
  const auto head = take(7);
  const Field size = head[1];
  Datatype type{.extent = head[3]};
  // A type with large counts is known only if it has no gaps.
  if (depth > max_depth || (head[0] == none && (head[2] != 0 || size != type.extent)))
    throw Blocks::TooLarge();
  const auto constructor = head[0] == none ? Constructor::basic : checked_enum(head[0], Constructor::resized);
  if (constructor == Constructor::basic) {
    type.blocks.add({0, size});
    return type;
  }
  Contents contents{take(head[4]), take(head[5])};
  for (Field i = 0; i < head[6]; ++i) contents.types.push_back(take_datatype(rest, depth + 1));
  type.blocks = constructed_blocks(contents, constructor);
  return type;
}

}  // namespace

std::optional<Datatype> decode_datatype(Fields fields) try {
  return take_datatype(fields, 0);
} catch (const Blocks::TooLarge&) {
  return std::nullopt;
}

std::optional<std::vector<Field>> shape_of_access(const Datatype& file_type, Field displacement, Field first,
                                                  Field bytes) try {
  const auto& [element, extent] = file_type;
  const Field size = element.bytes();
  Blocks selected;
  if (size > 0 && bytes > 0) {
    const Field end = Blocks::advanced(first, 1, bytes);
    const Field first_whole = divide_up(first, size);
    const auto start_of = [&, step = extent](Field copy) {
      return Blocks::advanced(displacement, copy, step);
    };
    selected.add_part(element, start_of(first / size), first % size,
                      std::min(end, first_whole * size) - first / size * size);
    if (end / size >= first_whole) {
      selected.add(element, start_of(first_whole), end / size - first_whole, extent);
      selected.add_part(element, start_of(end / size), 0, end % size);
    }
  }
  auto shape = selected.shape();
  return View::is_valid(shape) ? std::optional(std::move(shape)) : std::nullopt;
} catch (const Blocks::TooLarge&) {
  return std::nullopt;
}

}  // namespace forerun::traces::native
