// A model as a file lists it: its nodes and their tables, and the checks that a format can hold
// them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/file_node.hpp"
#include "network/model/scope.hpp"
#include "tallynet/model.hpp"

namespace tallynet::formats {

/// Refuses a model that a format for Bayesian networks would not give back: a Markov network, an
/// empty one, or one whose rows are far from summing to 1.
void require_bayesian(const Model& model, std::string_view format);

/// Refuses a model with a decision or a utility.
void require_chance_nodes(const Model& model, std::string_view format);

/// Refuses a model whose gates, apart from those that `kept` accepts, make too many entries.
void require_small_gates(const Model& model, std::string_view format,
                         const std::function<bool(int)>& kept = {});

/// A factor's entries. Those of a gate are put in `storage`.
std::span<const double> entries_of(const Model& model, int factor, std::vector<double>& storage);

/// A variable or a utility, as a file lists it. It is valid as long as the model is unchanged.
struct ListedNode {
  std::string name;
  NodeType type;
  int index;  ///< Among the variables, or among the utilities.
  States states;
  std::span<const int> parents;
  Notes notes;  ///< With the state that is on, which other formats have no place for.
};

/// The variables in their order, and then the utilities.
std::vector<ListedNode> list_nodes(const Model& model);

/// The table of a chance node, or the values of a utility.
std::span<const double> entries_of(const Model& model, const ListedNode& node,
                                   std::vector<double>& storage);

}  // namespace tallynet::formats
