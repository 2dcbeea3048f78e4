// The file calls that an MPI-IO library makes for one rank alone.
#pragma once

#include "core/generator.hpp"
#include "model/mpiio/owners.hpp"

namespace forerun::model {

// A range of the file that is moved in one or more equal calls.
struct Transfer {
  Window range;
  std::int64_t calls = 1;
  bool reads_first = false;
};

// Returns the size of the buffer through which ROMIO sieves the portion, or 0 if it moves each piece by
// itself.
std::int64_t romio_sieve(const Portion& portion, const IoHints& hints);

// The portion and the hints must outlive the result.
Generator<Transfer> romio_transfers(const Portion& portion, const IoHints& hints);
Generator<Transfer> ompio_transfers(const Portion& portion);

// OMPIO sieves a list of pieces if their starts are on average at most 4 KiB apart, and then moves up to 64
// MiB at once.
bool ompio_sieves(double pieces, std::int64_t first_to_last_start, std::int64_t bytes);
constexpr std::int64_t ompio_sieve = 64 << 20;

}  // namespace forerun::model
