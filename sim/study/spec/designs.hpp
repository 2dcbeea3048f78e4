// Turns a point of a study into scenarios, and computes everything that needs no simulation.
#pragma once

#include <map>
#include <optional>

#include "engine/simulate.hpp"
#include "study/spec/inputs.hpp"
#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

class Designs {
 public:
  explicit Designs(const Study& study) : study_(study) {}

  // Points are numbered in sweep order, in which the last axis changes fastest.
  Point point_at(std::uint64_t number) const;

  // Returns the design's row with its cost and power, or nothing if a constraint drops the design.
  std::optional<Row> plan(const Point& point);

  Scenario scenario(const Point& point, std::size_t application);

  // Without an application, returns the inputs of the machine alone, from which its price is computed.
  Inputs inputs(const Point& point, std::optional<std::size_t> application = {});

 private:
  struct Choice {
    Node platform;
    Node workload;
    Node named_values;
    std::vector<Override> changes;
  };

  std::vector<const Offer*> layers(const Point& point) const;
  Choice choose(const Point& point, std::optional<std::size_t> application) const;
  void choose_swept(Choice& choice, const std::string& path, Node value,
                    std::optional<std::size_t> application) const;
  void add_price(Row& row, const Inputs& machine) const;
  bool meets_constraints(const Row& row);

  const Study& study_;
  std::map<std::string, Node> platforms_;
  std::map<std::string, Node> workloads_;
};

// Returns the end of a path, such as "storage.servers", extended until no other swept path ends in the same
// way.
std::string_view short_name(const Study& study, std::string_view path);

// Returns a design's name, such as "Vendor A, storage.servers 16".
std::string name_of(const Study& study, const Point& point);

std::string name_of(const Study& study, const Axis& axis);

}  // namespace forerun::study
