// A sandbox for studies, with a machine and programs whose times can be worked out by hand.
#pragma once

#include <string>
#include <vector>

#include "support/sandbox.hpp"

namespace forerun::test {

// p.yaml has 4 nodes of one core at 1 GFLOP/s, and one storage server that writes 100 MB/s.
// solve.yaml computes for `n` seconds there, on 1 rank. dump.yaml writes 100 MB from each of 2 ranks.
class StudyBox : public Sandbox {
 public:
  StudyBox();

  // Writes s.yaml, which runs on p.yaml unless it names a platform, and sweeps it into out/.
  Output sweep(const std::string& study, std::string_view options = "--json") const;

  std::string file(const std::filesystem::path& name) const { return read_file(path() / name); }
};

using Texts = std::vector<std::string>;

// These functions return one field of every row of a sweep's JSON.
Texts column(const Output& output, const std::string& field);
std::vector<double> numbers(const Output& output, const std::string& field);

void check_numbers(const Output& output, const std::string& field, const std::vector<double>& expected);

// Runs `command` on a file named "input" that holds `text`, and checks that it is refused with `cause`.
void check_input_refused(const std::string& text, const std::string& cause,
                         const std::string& command = "check input");

// Returns true if the test cannot run without root, and then reports the skip to CTest.
bool skips_without_root();

}  // namespace forerun::test
