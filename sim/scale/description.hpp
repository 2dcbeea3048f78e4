// Holds a model before it is written as YAML.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

struct Step {
  std::string when;
  std::string repeat;
  std::string counter;
  bool is_plain_repeat = false;
  bool is_collective = false;
  std::string action;
  KeyValues keys;
  std::vector<Step> body;
  std::string comment;

  int column = none;       // one of the columns that the step represents
  std::set<int> channels;  // the channels of the step's messages
  // Only a send has this: a condition on the grid, which may be empty, that its receive must share.
  std::optional<std::string> when_sent;

  bool is_timed_compute() const;
};

struct ModelDescription {
  KeyValues settings;
  KeyValues params;
  KeyValues needs;
  std::map<std::string, KeyValues> groups;
  std::map<std::string, std::map<std::string, KeyValues>> files;  // by name and by section
  std::vector<std::string> notes;
  KeyValues verdict;  // of the self-check
  std::vector<Step> steps;
};

struct ModelText {
  std::string text;
  std::map<int, Step*> steps;  // by line
};

// The text for a dry run has only two iterations of each plain repeat, and no compute.
ModelText write(ModelDescription& draft, bool is_dry_run = false);

// Returns a short text for a number, which is exact for a whole number.
std::string number_text(double value);

// Makes the time among the keys of a compute step a measured time, if the work had threads or counter
// readings.
KeyValues as_measured(KeyValues keys, const Work& total);

// An anonymous model has numbers in place of file names.
class FileNames {
 public:
  FileNames(const SymbolTable& symbols, bool is_anonymous) : symbols_(symbols), is_anonymous_(is_anonymous) {}

  // Adds the file's stripes and hints to the draft, and returns its name there.
  std::string declare(const std::string& file, ModelDescription& draft);

 private:
  const SymbolTable& symbols_;
  bool is_anonymous_;
  Numbering<std::string> numbers_;
};

}  // namespace forerun::scale
