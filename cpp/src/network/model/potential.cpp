#include "tallynet/potential.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "network/model/checks.hpp"
#include "network/model/gate_table.hpp"
#include "network/model/messages.hpp"
#include "network/model/strided.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

int find_axis(const std::vector<Variable>& variables, std::string_view name) {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? -1 : static_cast<int>(found - variables.begin());
}

double entries_of(std::span<const Variable> variables) {
  double entries = 1;
  for (const Variable& variable : variables) entries *= variable.states.size();
  return entries;
}

/// How to move along `axes` in a table over `variables`.
std::vector<Stride> strides(const std::vector<Variable>& variables,
                            const std::vector<Variable>& axes) {
  std::vector<Stride> result(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) result[i].states = axes[i].states.size();
  std::size_t step = 1;
  for (std::size_t i = variables.size(); i-- > 0; step *= variables[i].states.size()) {
    if (const int axis = find_axis(axes, variables[i].name); axis >= 0) result[axis].step = step;
  }
  return result;
}

/// Sums out the middle axis of a table of the shape (any, states, inner).
std::vector<double> sum_axis(std::span<const double> table, std::size_t states, std::size_t inner) {
  std::vector<double> sums = table_with_room(table.size() / states);
  sums.resize(table.size() / states);
  const double* in = table.data();
  for (double* out = sums.data(); out != sums.data() + sums.size(); out += inner) {
    if (inner == 1) {
      *out = std::reduce(in, in + states);
      in += states;
      continue;
    }
    for (std::size_t state = 0; state < states; ++state, in += inner) {
      for (std::size_t i = 0; i < inner; ++i) out[i] += in[i];
    }
  }
  return sums;
}

std::vector<double> divided(std::span<const double> table, double divisor) {
  constexpr std::size_t kBlock = 512;
  std::vector<double> result = table_with_room(table.size());
  for (std::size_t start = 0; start < table.size(); start += kBlock) {
    const auto block = table.subspan(start, std::min(kBlock, table.size() - start));
    std::ranges::transform(block, grow(result, block.size()),
                           [=](double x) { return x / divisor; });
  }
  return result;
}

void check_entries(const std::vector<Variable>& variables, std::span<const double> values,
                   double expected) {
  const std::string fault = entries_fault(values, expected);
  if (fault.empty()) return;
  std::string over;
  for (const Variable& variable : variables) {
    over += (over.empty() ? "" : ", ") + in_quotes(variable.name);
  }
  throw ModelError("the potential over (" + over + ") " + fault);
}

}  // namespace

Potential::Potential(std::vector<Variable> variables, std::vector<double> values)
    : variables_(std::move(variables)), values_(std::move(values)) {
  for (const Variable& variable : variables_) {
    check_variable(variable);
    if (&variables_[axis(variable.name)] != &variable) {
      throw ModelError("a potential names " + in_quotes(variable.name) + " twice");
    }
  }
  check_entries(variables_, values_, entries_of(variables_));
}

Potential Potential::unchecked(std::vector<Variable> variables, std::vector<double> values) {
  Potential result;
  result.variables_ = std::move(variables);
  result.values_ = std::move(values);
  return result;
}

int Potential::axis(std::string_view name) const {
  const int found = find_axis(variables_, name);
  if (found < 0) throw EvidenceError(unknown_variable(name, variables_));
  return found;
}

Potential Potential::ordered_as(const Variable& like) const {
  const int moved = axis(like.name);
  const States& states = variables_[moved].states;
  if (states.size() != like.states.size()) return *this;
  std::vector<int> sources(states.size());
  for (int state = 0; state < states.size(); ++state) {
    sources[state] = states.find(like.states[state]);
    if (sources[state] < 0) return *this;
  }
  Potential result = *this;
  result.variables_[moved] = like;
  const auto inner = static_cast<std::size_t>(entries_of(std::span(variables_).subspan(moved + 1)));
  for (std::size_t run = 0; run * inner < values_.size(); ++run) {
    const std::size_t state = run % sources.size();
    std::copy_n(&values_[(run - state + sources[state]) * inner], inner,
                &result.values_[run * inner]);
  }
  return result;
}

Potential Potential::operator*(const Potential& given) const {
  std::optional<Potential> reordered;
  for (const Variable& variable : variables_) {
    const int shared = find_axis(given.variables_, variable.name);
    if (shared < 0 || given.variables_[shared].states.same_names(variable.states)) continue;
    reordered = (reordered ? *reordered : given).ordered_as(variable);
  }
  const Potential& other = reordered ? *reordered : given;
  std::vector<Variable> axes = variables_;
  for (const Variable& variable : other.variables_) {
    if (const int shared = find_axis(variables_, variable.name); shared >= 0) {
      reconcile(axes[shared], variable);
    } else {
      axes.push_back(variable);
    }
  }
  const double entries = entries_of(axes);
  if (entries > kMostTableEntries) {
    refuse_size("a product of potentials needs", entries, "entries", kMostTableEntries);
  }
  const Places first(strides(variables_, axes));
  const Places second(strides(other.variables_, axes));
  const std::size_t block = first.inner.size();
  std::vector<double> product = table_with_room(static_cast<std::size_t>(entries));
  for (std::size_t at = 0; at < first.outer.size(); ++at) {
    const double* const left = &values_[first.outer[at]];
    const double* const right = &other.values_[second.outer[at]];
    double* const out = grow(product, block);
    for (std::size_t i = 0; i < block; ++i) out[i] = left[first.inner[i]] * right[second.inner[i]];
    if (!entries_fault({out, block}, static_cast<double>(block)).empty()) {
      check_entries(axes, product, static_cast<double>(product.size()));
    }
  }
  return unchecked(std::move(axes), std::move(product));
}

// The first axes are summed out first, since that adds the longest runs of adjacent entries.
Potential Potential::sum_out(const std::vector<std::string>& names) const {
  std::vector<bool> summed(variables_.size() + 1);
  for (const std::string& name : names) summed[axis(name)] = true;
  std::vector<Variable> kept;
  kept.reserve(variables_.size());
  std::vector<double> sums;
  std::size_t inner = values_.size();
  std::size_t states = 1;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    inner /= variables_[i].states.size();
    if (!summed[i]) {
      kept.push_back(variables_[i]);
      continue;
    }
    states *= variables_[i].states.size();
    if (summed[i + 1]) continue;
    sums = sum_axis(sums.empty() ? values_ : sums, std::exchange(states, 1), inner);
  }
  return sums.empty() ? *this : Potential(std::move(kept), std::move(sums));
}

Potential Potential::observe(std::string_view name, std::string_view state) const {
  const int observed = axis(name);
  const int chosen = variables_[observed].states.find(state);
  if (chosen < 0) throw EvidenceError(unknown_state(state, variables_[observed]));
  const auto inner =
      static_cast<std::size_t>(entries_of(std::span(variables_).subspan(observed + 1)));
  const std::size_t states = variables_[observed].states.size();
  std::vector<double> slice = table_with_room(values_.size() / states);
  for (std::size_t at = chosen * inner; at < values_.size(); at += states * inner) {
    if (inner == 1) {
      slice.push_back(values_[at]);
    } else {
      slice.insert(slice.end(), &values_[at], &values_[at] + inner);
    }
  }
  std::vector<Variable> kept = variables_;
  kept.erase(kept.begin() + observed);
  return unchecked(std::move(kept), std::move(slice));
}

Potential Potential::weigh(std::string_view name, std::vector<double> likelihood) const {
  const Variable& variable = variables_[axis(name)];
  const std::string fault = entries_fault(likelihood, variable.states.size());
  if (!fault.empty()) throw EvidenceError("the likelihood of " + in_quotes(name) + " " + fault);
  return *this * Potential({variable}, std::move(likelihood));
}

Potential Potential::normalised() const {
  const double sum = std::reduce(values_.begin(), values_.end());
  if (sum == 0) throw ImpossibleEvidence("every entry of the potential is zero");
  if (std::isinf(sum)) return unchecked(variables_, divided(values_, 0x1p64)).normalised();
  return unchecked(variables_, divided(values_, sum));
}

}  // namespace tallynet
