#include "formats/uai_orders.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "model/checks.hpp"
#include "model/strided.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

constexpr double kRounding = 1e-9;

/// The start of the next line, if this one has ended.
std::string_view next_line(std::string_view rest) {
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  return rest.starts_with('\n') ? rest.substr(1) : std::string_view();
}

/// How far the tables are from being conditional distributions, if each node varies slowest or
/// fastest. Stops once that is too far to be rounding.
double row_error(const std::vector<Variable>& variables, std::span<const Factor> factors,
                 bool node_slowest) {
  double worst = 0;
  for (const Factor& factor : factors) {
    const std::size_t states = variables[factor.scope.back()].states.size();
    const std::size_t rows = factor.values.size() / states;
    for (std::size_t row = 0; row < rows && worst <= kMostRowError; ++row) {
      double sum = 0;
      for (std::size_t state = 0; state < states; ++state) {
        sum += factor.values[node_slowest ? state * rows + row : row * states + state];
      }
      worst = std::max(worst, std::abs(sum - 1));
    }
  }
  return worst;
}

/// The table of entries that pgmpy lists with the first variable fastest.
std::vector<double> from_pgmpy(const std::vector<Variable>& variables, const Factor& factor) {
  std::vector<Stride> axes;
  std::size_t step = 1;
  for (const int variable : factor.scope) {
    const std::size_t states = variables[variable].states.size();
    axes.push_back({states, step});
    step *= states;
  }
  return gather(factor.values.data(), axes);
}

/// pgmpy sorts the variables by the spelling of their numbers of states.
bool sorted_as_by_pgmpy(const std::vector<Variable>& variables) {
  return std::ranges::is_sorted(
      variables, {}, [](const Variable& each) { return std::to_string(each.states.size()); });
}

}  // namespace

void UaiWriterSigns::after_variable_count() {
  lists_axes_ = !bayesian_ && in_.rest().starts_with(" # nbr Nodes");
}

void UaiWriterSigns::after_scope() { pyagrum_spacing_ &= in_.rest().starts_with("   # "); }

void UaiWriterSigns::after_entry_count(Factor& factor) {
  const std::string_view rest = in_.rest();
  pyagrum_spacing_ &= next_line(rest).starts_with("  ");
  if (!lists_axes_) return;
  // A comment such as "# {2, 0, 1}" lists the variables from the fastest to the slowest.
  std::vector<int> axes(factor.scope.size(), -1);
  const char* at = rest.data();
  const char* const end = at + (rest.starts_with(" # {") ? rest.size() : 0);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    at = std::from_chars(std::find_if(at, end, is_digit), end, *axis).ptr;
  }
  std::vector<int> sorted = axes;
  std::ranges::sort(sorted);
  std::ranges::sort(factor.scope);
  if (sorted != factor.scope) {
    in_.fail("pyAgrum wrote this file, but no comment here gives the order of the table's entries");
  }
  factor.scope = std::move(axes);
}

void UaiWriterSigns::after_table() {
  const std::string_view next = next_line(in_.rest());
  pgmpy_spacing_ &= in_.rest().empty() || (!next.empty() && is_digit(next[0]));
}

void UaiWriterSigns::restore_order(const std::vector<Variable>& variables,
                                   std::span<Factor> factors) const {
  if (!bayesian_) return;
  if (pyagrum_spacing_) {  // The node varies fastest, and then its first parent.
    for (Factor& factor : factors) std::reverse(factor.scope.begin(), factor.scope.end() - 1);
    return;
  }
  const double error = row_error(variables, factors, true);
  if (error > kMostRowError) return;
  const double standard_error = row_error(variables, factors, false);
  if (standard_error > std::min(2 * error + kRounding, kMostRowError)) {
    if (!sorted_as_by_pgmpy(variables)) {
      throw ModelError(
          "the tables sum to 1 only if each node varies slowest, but in the UAI format it varies "
          "fastest; the order of the entries is unknown");
    }
    for (Factor& factor : factors) factor.values = from_pgmpy(variables, factor);
    return;
  }
  const auto reads_alike = [&](const Factor& factor) {
    return from_pgmpy(variables, factor) == factor.values;
  };
  if (pgmpy_spacing_ && sorted_as_by_pgmpy(variables) &&
      !std::ranges::all_of(factors, reads_alike)) {
    throw ModelError(
        "the file is laid out as pgmpy's are, and its tables sum to 1 both in pgmpy's order of "
        "entries and in the standard one; save it from pgmpy as BIF or, if it is standard, end it "
        "with a line break");
  }
}

}  // namespace tallynet::formats
