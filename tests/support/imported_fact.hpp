// Reads a fact back from an imported trace.
#pragma once

#include <string>

#include "support/sandbox.hpp"

namespace forerun::test {

// Returns the value of a fact after a round trip through the native format, or 0 if the trace lacks it.
inline double imported_fact(const std::string& trace, const std::string& name) {
  const Sandbox box;
  box.write("original", trace);
  REQUIRE(box.forerun("trace import original -o imported.trace").status == 0);
  const auto dump = box.forerun("trace show imported.trace --dump").out;
  const auto at = dump.find(name + "=");
  return at == std::string::npos ? 0 : std::stod(dump.substr(at + name.size() + 1));
}

}  // namespace forerun::test
