// A short description of what a rank does, from which the engine finds the ranks that do the same.
//
// An outline holds every distinct operation that involves another rank or a file. It also holds enough other
// operations and numbers to keep this promise: if the outlines of two ranks differ only in their peers and
// communicators, then so do their streams, and in the same way.
#pragma once

#include "ops/operation.hpp"

namespace forerun::inline ops {

class Outline {
 public:
  virtual void add(const Operation::Action& action) = 0;
  // Adds a number that the rank's operations depend on, such as the count of a loop.
  virtual void add_number(std::uint64_t number) = 0;
  // States that the rank draws random amounts, so that no other rank does the same.
  virtual void add_random_draw() = 0;

 protected:
  ~Outline() = default;
};

}  // namespace forerun::inline ops
