// Reads a map of an input through the declarations of its parameters.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/formula.hpp"

namespace forerun::inline config {

// A parsed input. Sections point into it.
struct Document {
  Node tree;
  Units units;
  Node defaults = Node::map();  // those that were used, at their paths

  // The tree with the defaults filled in.
  Node resolved() const;
};

class Section {
 public:
  // The top of a document. `scope` must outlive the section.
  Section(Document& document, const Scope& scope);

  // A map below this one. An absent map reads as an empty one.
  Section child(std::string_view key) const;

  // A map that is not at a path of the document, such as a step. Its defaults are not recorded.
  Section detached(const Node& map, std::string label, const Scope& scope) const;

  // The same section over another map, which must outlive it.
  Section reading(const Node& map) const;

  // Refuses every key that none of the schemas declares.
  Section expect(std::initializer_list<const Schema*> schemas) const;

  bool exists() const { return node_->is_map(); }
  const Node& node() const { return *node_; }
  const Scope& scope() const { return *scope_; }
  const Node* find(const Declaration& parameter) const { return node_->find(parameter.name); }
  bool has(const Declaration& parameter) const { return find(parameter) != nullptr; }

  // Whether the value, or else the default, is a word that stands in place of a number, such as "all".
  bool is_word(const Declaration& parameter, std::string_view word) const;

  std::string path_of(std::string_view name) const;

  template <class T>
  T get(const Parameter<T>& parameter) const {
    if constexpr (std::is_same_v<T, Node>) {
      return value_of(parameter);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return text(parameter);
    } else if constexpr (std::is_same_v<T, bool>) {
      return flag(parameter);
    } else {
      return constant(formula(parameter));
    }
  }

  template <class T>
  std::optional<T> get_if_given(const Parameter<T>& parameter) const {
    return has(parameter) ? std::optional(get(parameter)) : std::nullopt;
  }

  // For a value that may differ between ranks or iterations.
  template <class T>
  Formula<T> formula(const Parameter<T>& parameter) const {
    return formula(parameter, value_of(parameter));
  }

  // Reads `value`, such as one item of a list, as if it were the parameter's.
  template <class T>
  Formula<T> formula(const Parameter<T>& parameter, const Node& value) const {
    return {value, parameter, path_of(parameter.name), *scope_, document_->units};
  }

  template <class T>
  std::vector<T> get_list(const Parameter<T>& parameter) const {
    std::vector<T> values;
    const Node given = value_of(parameter);
    for (const Node* item : given.items()) values.push_back(constant(formula(parameter, *item)));
    return values;
  }

  // Both blame the parameter's value, or the section where it has none: one for a value that is wrong in
  // itself, and one for a Conflict with others.
  [[noreturn]] void refuse(const Declaration& parameter, std::string_view cause,
                           std::string_view hint = {}) const;
  [[noreturn]] void fail(const Declaration& parameter, std::string_view cause,
                         std::string_view hint = {}) const;

 private:
  template <class T>
  static T constant(const Formula<T>& formula) {
    require_constant(formula);
    return formula();
  }

  static void require_constant(const CheckedExpression& expression);
  const Location& place_of(const Declaration& parameter) const;
  Node value_of(const Declaration& parameter) const;
  std::string text(const Declaration& parameter) const;
  bool flag(const Declaration& parameter) const;

  Document* document_;
  const Scope* scope_;
  const Node* node_;
  std::string path_;
  Location place_;
  bool is_detached_ = false;
};

}  // namespace forerun::inline config
