// The model files of the UAI inference competitions.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/entry_order.hpp"
#include "formats/file_node.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"
#include "formats/scanner.hpp"
#include "network/model/checks.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax("", "", '#');

/// No rounding of a distribution leaves its sum this far from 1.
constexpr double kBeyondRounding = 0.25;

/// How far the worst row is from summing to 1.
double row_error(std::span<const double> table, std::size_t width) {
  double worst = 0;
  for (std::size_t start = 0; start < table.size(); start += width) {
    const std::span<const double> row = table.subspan(start, width);
    worst = std::max(worst, std::abs(std::accumulate(row.begin(), row.end(), 0.0) - 1));
  }
  return worst;
}

class UaiParser {
 public:
  explicit UaiParser(const Source& source)
      : in_(source.text, source.file, kSyntax, source.control), options_(source.options) {}

  Model parse() {
    bayesian_ = in_.accept("bayes");
    if (!bayesian_ && !in_.accept("markov")) in_.fail_expecting("BAYES or MARKOV");
    for (std::size_t left = listed_count("the number of variables"); left > 0; --left) {
      const int states = in_.index("the number of states");
      if (states == 0) in_.fail("variable " + std::to_string(variables_.size()) + " has no states");
      variables_.push_back({std::to_string(variables_.size()), States(states)});
    }
    for (std::size_t left = listed_count("the number of tables"); left > 0; --left) read_scope();
    for (std::size_t number = 0; number < factors_.size(); ++number) read_table(number);
    in_.expect_end();
    if (!bayesian_) return MarkovNetwork(std::move(variables_), std::move(factors_));
    if (options_.order == EntryOrder::Unstated) refuse_unsound_rows();
    return to_network();
  }

 private:
  /// A count of things that the rest of the file lists, so that it is safe to allocate for them.
  std::size_t listed_count(const char* what) {
    const std::uint64_t count = in_.count(what);
    if (count > in_.rest().size() / 2) {
      in_.fail(std::string(what) + " is " + std::to_string(count) +
               ", more than the rest of the file holds; is it truncated?");
    }
    return count;
  }

  /// The comment that ends this line, if it comes next.
  [[nodiscard]] std::string_view comment() const {
    const std::string_view rest = in_.rest();
    const std::size_t start = rest.find_first_not_of(" \t");
    if (start == std::string_view::npos || rest[start] != '#') return {};
    return rest.substr(start, rest.find_first_of("\r\n", start) - start);
  }

  void read_scope() {
    std::vector<int>& scope = factors_.emplace_back().scope;
    scope.resize(listed_count("the size of a scope"));
    for (int& variable : scope) variable = in_.index("a variable's number", variables_.size());
    if (bayesian_ && scope.empty()) in_.fail("a table of a BAYES file has no variables");
    every_scope_has_comment_ = every_scope_has_comment_ && !comment().empty();
  }

  void read_table(std::size_t number) {
    Factor& factor = factors_[number];
    const auto name = [&] { return "table " + std::to_string(number); };
    const double needed = joint_states(factor.scope, variables_);
    if (needed > kMostEntries) {
      refuse_size(in_.where() + ": " + name() + " has", needed, "entries", kMostEntries);
    }
    const std::size_t entries = listed_count("the number of entries");
    if (static_cast<double>(entries) != needed) {
      in_.fail(name() + " declares " + std::to_string(entries) + " entries but needs " +
               number_text(needed));
    }
    const std::vector<int> axes = other_axes(factor);
    factor.values.resize(entries);
    for (double& value : factor.values) value = in_.number();
    if (axes.empty()) return;
    std::vector<double> reordered = read_as(factor, axes);
    if (options_.order == EntryOrder::Unstated && reordered != factor.values) {
      refuse_pyagrum_order(name());
    }
    factor.values = std::move(reordered);
  }

  /// The table's axes from the fastest, in the stated order or in the one that pyAgrum's marks
  /// suggest. Empty for the standard order.
  [[nodiscard]] std::vector<int> other_axes(const Factor& factor) const {
    const EntryOrder order = options_.order;
    if (order == EntryOrder::Standard) return {};
    if (!bayesian_) return order == EntryOrder::Pgmpy ? std::vector<int>() : commented_axes(factor);
    if (order != EntryOrder::Unstated) return fastest_first(order, factor.scope.size());
    if (!every_scope_has_comment_) return {};
    return fastest_first(EntryOrder::PyAgrum, factor.scope.size());
  }

  /// In a MARKOV file pyAgrum lists the variables from the fastest in a comment: "# {2, 0, 1}".
  [[nodiscard]] std::vector<int> commented_axes(const Factor& factor) const {
    const std::string_view text = comment();
    const std::vector<int>& scope = factor.scope;
    const bool listed = text.find('{') != std::string_view::npos;
    std::unordered_map<int, int> unlisted;  // The axis of each variable.
    for (int axis = 0; listed && axis < std::ssize(scope); ++axis) {
      unlisted[scope[axis]] = axis;
    }
    std::vector<int> axes;
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); (at = std::find_if(at, end, is_digit)) != end;) {
      int variable = -1;
      at = std::from_chars(at, end, variable).ptr;
      if (const auto entry = unlisted.extract(variable)) axes.push_back(entry.mapped());
    }
    if (axes.size() != scope.size()) axes.clear();
    if (axes.empty() && scope.size() > 1 && options_.order == EntryOrder::PyAgrum) {
      in_.fail("pyAgrum gives the order of a table's entries in a comment here, but there is none");
    }
    return axes;
  }

  [[nodiscard]] std::vector<double> read_as(const Factor& factor, std::span<const int> axes) const {
    return in_standard_order(factor.values, sizes_of(factor.scope, variables_), axes);
  }

  /// Rows that do not sum to 1 have two likely causes: the file is in pgmpy's order, or evidence
  /// has been entered in its tables. The file is refused, unless some table rules out pgmpy's
  /// order.
  void refuse_unsound_rows() const {
    const auto width = [&](const Factor& factor) {
      return variables_[factor.scope.back()].states.size();
    };
    const auto is_sound = [&](const Factor& factor) {
      return row_error(factor.values, width(factor)) <= kMostRowError;
    };
    if (std::ranges::all_of(factors_, is_sound)) return;
    const Factor* doubtful = nullptr;
    for (const Factor& factor : factors_) {
      const std::vector<double> other =
          read_as(factor, fastest_first(EntryOrder::Pgmpy, factor.scope.size()));
      if (other == factor.values) continue;
      const bool sound = is_sound(factor);
      if ((sound || options_.normalise) && row_error(other, width(factor)) > kBeyondRounding)
        return;
      if (!sound && doubtful == nullptr) doubtful = &factor;
    }
    if (doubtful == nullptr) return;
    throw ModelError("the rows of table " + std::to_string(doubtful - factors_.data()) +
                     " do not sum to 1 in the standard order of entries; pass order=\"pgmpy\" "
                     "(--order) if pgmpy wrote the file, or order=\"standard\" to take them as "
                     "they are");
  }

  /// Each table belongs to the last variable of its scope; tables come in any order.
  Network to_network() {
    std::vector<Node> nodes(variables_.size());
    for (Factor& factor : factors_) {
      const int child = factor.scope.back();
      if (!nodes[child].table.empty()) {
        throw ModelError("variable " + std::to_string(child) + " is the last of two scopes");
      }
      factor.scope.pop_back();
      if (options_.normalise) normalise_weights(factor.values, variables_[child].states.size());
      nodes[child] = {std::move(variables_[child].name), variables_[child].states,
                      std::move(factor.scope), std::move(factor.values)};
    }
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (nodes[node].table.empty()) {
        throw ModelError("variable " + std::to_string(node) + " has no table");
      }
    }
    return Network(std::move(nodes), options_.normalise ? Rows::Check : Rows::Keep);
  }

  Scanner in_;
  ReadOptions options_;
  bool bayesian_ = false;
  bool every_scope_has_comment_ = true;  ///< pyAgrum's mark on a BAYES file.
  std::vector<Variable> variables_;
  std::vector<Factor> factors_;
};

}  // namespace

Model parse_uai(const Source& source) { return UaiParser(source).parse(); }

}  // namespace tallynet::formats
